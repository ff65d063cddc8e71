/** The live link to the server. It connects again by itself when it drops. */

import type { Stage } from "./stage.ts";
import { decodeFrame, type SceneDescription } from "./wire.ts";

const DELAY = 0.025; // s behind the newest frame, so that there are two to blend
const MOST_BEHIND = 0.12; // s
const MOST_WAITING = 12; // frames; a hidden page draws none
const RETRY = 700; // ms
const CATCHING_UP = 4; // 1/s
const NAME_WORDS = 3; // of 32 random bits
/** ms between repeats of whatever is held. The server lets go if it hears nothing for a second. */
export const HEARTBEAT = 200;

export type Command = "sit" | "pause" | "play" | "restart" | "finish";

function clientName(): string {
  const fresh = crypto.getRandomValues(new Uint32Array(NAME_WORDS)).join("-");
  try {
    // A copied tab inherits the storage, so the name is there only while the page is reloading.
    const name = sessionStorage.getItem("client") ?? fresh;
    sessionStorage.removeItem("client");
    addEventListener("pagehide", () => sessionStorage.setItem("client", name));
    return name;
  } catch {
    return fresh;
  }
}

export class ServerLink {
  state = { driving: false, vacant: false, watchers: 0, paused: false, failure: null as string | null };
  commands: string[] = [];
  connected = false;
  /** Why the server has closed for good. */
  farewell: string | null = null;
  readonly overlays = new Map<string, unknown>();
  private socket!: WebSocket;
  private wanted: string[] = [];
  private readonly name = clientName();

  constructor(private readonly stage: Stage, private readonly onScene: (scene: SceneDescription) => void) {
    this.connect();
  }

  get driving(): boolean {
    return this.connected && this.state.driving;
  }

  /** Whether a press is meant for the scene. The right button and Shift are the camera's. */
  takes({ button, shiftKey }: PointerEvent): boolean {
    return this.driving && button === 0 && !shiftKey;
  }

  input(data: object): void {
    if (this.driving) this.send({ type: "input", data });
  }

  command(name: Command): void {
    this.send({ type: "command", name });
  }

  togglePause(): void {
    this.command(this.state.paused ? "play" : "pause");
  }

  askForOverlays(names: string[]): void {
    this.wanted = names;
    this.overlays.clear();
    this.send({ type: "overlays", names });
  }

  advance(seconds: number): void {
    const stage = this.stage, newest = stage.newestTime, free = stage.time + seconds;
    const steered = free + (newest - DELAY - free) * Math.min(CATCHING_UP * seconds, 1);
    const time = this.state.paused ? newest : Math.max(steered, newest - MOST_BEHIND, stage.time);
    stage.advanceTo(Math.min(time, newest));
  }

  private send(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private connect(): void {
    const token = new URLSearchParams(location.search).get("token") ?? "";
    this.socket = new WebSocket(`ws://${location.host}/stream?${new URLSearchParams({ token, client: this.name })}`);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.askForOverlays(this.wanted);
    this.socket.onmessage = ({ data }) => typeof data === "string" ? this.read(data) : this.receiveFrame(data);
    this.socket.onclose = () => {
      this.connected = this.state.driving = false;
      if (this.farewell === null) setTimeout(() => this.connect(), RETRY);
    };
  }

  private receiveFrame(message: ArrayBuffer): void {
    this.send({ type: "seen" });
    this.stage.push(decodeFrame(message));
    if (this.stage.waiting > MOST_WAITING) this.stage.advanceTo(this.stage.newestTime);
  }

  private read(text: string): void {
    const message = JSON.parse(text);
    if (message.type === "hello") {
      [this.connected, this.commands] = [true, message.commands];
      this.onScene(message.scene);
    } else if (message.type === "state") this.state = message;
    else if (message.type === "farewell") this.farewell = message.text;
    else if (this.wanted.includes(message.name)) this.overlays.set(message.name, message.data);
  }
}
