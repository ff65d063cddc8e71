/** The live link to the server. It connects again by itself when it drops. */

import { isOutOfDate } from "./address.ts";
import type { Debrief } from "./debrief.ts";
import type { Stage } from "./stage.ts";
import { decodeFrame, type SceneDescription } from "./wire.ts";

const DELAY = 0.025; // s behind the newest frame, so that there are two to blend
const MOST_BEHIND = 0.12; // s
const MOST_WAITING = 12; // frames; a hidden page draws none
const RETRY = 700; // ms
const LONG_GONE = 15_000; // ms
/** The close code of a server that has no room. */
export const FULL = 1013;
const CATCHING_UP = 4; // 1/s
const NAME_WORDS = 3; // of 32 random bits
/** ms between repeats of whatever is held. The server lets go if it hears nothing for a second. */
export const HEARTBEAT = 200;

export type Command = "sit" | "pause" | "play" | "restart" | "finish" | "edit";

/** While a run's files are written, and afterwards. If it is `open`, the driver may restart or finish. */
export interface Ending {
  saving?: boolean;
  debrief?: Debrief;
  open?: boolean;
}

const LOST = "The link to the simulator is lost, and the controls are at rest. Trying again…";
const GONE = "The simulator does not answer at this address any more.\n" +
  "If it has been started again it has a new address, so ask for that. Still trying…";
const OUT_OF_DATE = "This address is out of date: the simulator has been started again. Ask for its new address.";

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
  state = {
    driving: false,
    vacant: false,
    watchers: 0,
    paused: false,
    /** An instructor has paused it. */
    held: false,
    /** Why nothing moves. */
    why: null as string | null,
    failure: null as string | null,
  };
  ending: Ending | null = null;
  /** Called when someone who does not drive tries to. */
  onRefused = () => {};
  /** Called until there is a scene, with what the server is doing, and the share of it that is done. */
  onPreparing = (_text: string, _share: number | null) => {};
  commands: string[] = [];
  connected = false;
  /** Why the server has closed for good. */
  farewell: string | null = null;
  readonly overlays = new Map<string, unknown>();
  private socket!: WebSocket;
  private lostAt = performance.now();
  private refusal = "";
  private isPreparing = false;
  private wanted: string[] = [];
  private readonly name = clientName();

  constructor(private readonly stage: Stage, private readonly onScene: (scene: SceneDescription) => void) {
    this.connect();
  }

  get driving(): boolean {
    return this.connected && this.state.driving;
  }

  /** Why there is no link, if there is none. */
  get trouble(): string {
    if (this.connected || this.isPreparing) return "";
    return this.refusal || (performance.now() - this.lostAt > LONG_GONE ? GONE : LOST);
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
    if (this.driving) this.command(this.state.paused ? "play" : "pause");
    else this.onRefused();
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
    const query = new URLSearchParams(location.search);
    query.set("client", this.name);
    this.socket = new WebSocket(`ws://${location.host}/stream?${query}`);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.askForOverlays(this.wanted);
    this.socket.onmessage = ({ data }) => typeof data === "string" ? this.read(data) : this.receiveFrame(data);
    this.socket.onclose = (event) => this.closed(event);
  }

  private async closed({ code, reason }: CloseEvent): Promise<void> {
    const wasUp = this.connected || this.isPreparing;
    if (wasUp) this.lostAt = performance.now();
    this.connected = this.isPreparing = this.state.driving = false;
    this.refusal = code === FULL ? `There is no room: ${reason}. Trying again…` : "";
    if (this.farewell === null && !wasUp && await isOutOfDate()) this.farewell = OUT_OF_DATE;
    if (this.farewell === null) setTimeout(() => this.connect(), RETRY);
  }

  private receiveFrame(message: ArrayBuffer): void {
    this.send({ type: "seen" });
    this.stage.push(decodeFrame(message));
    if (this.stage.waiting > MOST_WAITING) this.stage.advanceTo(this.stage.newestTime);
  }

  private read(text: string): void {
    const message = JSON.parse(text);
    if (message.type === "hello") {
      [this.connected, this.commands, this.ending] = [true, message.commands, null];
      this.onScene(message.scene);
    } else if (message.type === "preparing") {
      this.isPreparing = true;
      this.onPreparing(message.text, message.share);
    } else if (message.type === "state") this.state = message;
    else if (message.type === "ending") this.ending = message;
    else if (message.type === "farewell") this.farewell = message.text;
    else if (this.wanted.includes(message.name)) this.overlays.set(message.name, message.data);
  }
}
