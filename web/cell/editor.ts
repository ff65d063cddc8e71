/** The panel for moving things, jogging a robot by its tool, teaching places and saving the cell. */

import { button, el, setText } from "../core/dom.ts";
import type { ServerLink } from "../core/link.ts";
import type { Page } from "../core/presentation.ts";
import type { Solids } from "../core/solids.ts";
import { DEGREE, MM_PER_M, rounded } from "../core/units.ts";
import { input, select, Slot } from "../core/widgets.ts";
import { FrameAxes } from "./frame_axes.ts";
import { Sliding } from "./sliding.ts";
import type { EditScene, EditStatus } from "./types.ts";

const AXES = ["x", "y", "z", "roll", "pitch", "yaw"];
const isTurn = (axis: number) => axis >= AXES.indexOf("roll");
const UNITS = AXES.map((_, axis) => isTurn(axis) ? DEGREE : 1 / MM_PER_M);
const STEPS = [{ mm: 10, degrees: 5 }, { mm: 1, degrees: 1 }, { mm: 50, degrees: 15 }];
const LARGEST = 1e6; // m or rad
const LONGEST_NAME = 200; // characters

function choice(label: string, names: string[]): HTMLSelectElement {
  return select(label, names.map((name) => [name, name]));
}

export class Editor {
  private readonly item: HTMLSelectElement;
  private readonly robot: HTMLSelectElement;
  private readonly stride = choice("Step", STEPS.map(({ mm, degrees }) => `${mm} mm, ${degrees}°`));
  private readonly numbers = AXES.map((axis) => input("number", { ariaLabel: axis, step: "any" }));
  private readonly name = input("text", { ariaLabel: "Name", placeholder: "Name", maxLength: LONGEST_NAME });
  private readonly tool = el("p.quiet.figure#tool");
  private readonly places = new Slot(el("div#places"));
  private readonly save = button("Save", () => this.link.input({ file: "save" }));
  private readonly undo = button("Undo", () => this.link.input({ file: "undo" }), "Ctrl+Z");
  private readonly redo = button("Redo", () => this.link.input({ file: "redo" }), "Ctrl+Y");
  private readonly axes: FrameAxes;
  private offered = ""; // the name that Go has put in the field

  constructor(private readonly page: Page, private readonly link: ServerLink, scene: EditScene, solids: Solids) {
    this.item = choice("Object", scene.items.map(({ name }) => name));
    this.robot = choice("Robot", scene.robots.map(({ name }) => name));
    this.axes = new FrameAxes(page.view.scene);
    new Sliding(page.view, link, solids, scene, () => this.status, (item) => this.item.selectedIndex = item);
    this.numbers.forEach((input, axis) => input.onchange = () => this.put(axis, input.valueAsNumber * UNITS[axis]));
    const check = button("Check program", () => link.input({ file: "check" }));
    addEventListener("keydown", (event) => this.keyDown(event));
    document.body.append(el(
      "aside.panel.for-driver#editor",
      el("div.tools", this.save, check),
      el("div.tools", this.undo, this.redo),
      ...(scene.items.length ? this.objectPart() : []),
      ...(scene.robots.length ? this.robotPart() : []),
    ));
  }

  update(distance: number): void {
    const { placings, tools, frames, poses, changed, undo, redo } = this.status,
      tool = tools[this.robot.selectedIndex] ?? [];
    const shown = (values: number[], axis: number) => rounded(values[axis] / UNITS[axis], 1);
    this.numbers.forEach((input, axis) => {
      const placing = placings[this.item.selectedIndex];
      if (placing && input !== document.activeElement) input.valueAsNumber = shown(placing, axis);
    });
    const figures = tool.map((_, axis) => shown(tool, axis));
    setText(this.tool, `${figures.slice(0, 3).join(", ")} mm; ${figures.slice(3).join("°, ")}°`);
    this.save.classList.toggle("on", changed);
    [this.undo.disabled, this.redo.disabled] = [!undo, !redo];
    this.listPlaces([...Object.keys(frames), ...poses]);
    this.axes.update([...Object.values(frames), ...tools], distance);
  }

  private get status(): EditStatus {
    return this.page.stage.status as EditStatus;
  }

  private objectPart(): HTMLElement[] {
    const inputs = this.numbers.map((input, axis) => el("label", `${AXES[axis]}, ${isTurn(axis) ? "°" : "mm"}`, input));
    return [el("h3", "Object"), this.item, el("div.thirds", ...inputs)];
  }

  private robotPart(): HTMLElement[] {
    const jogs = AXES.map((_, axis) =>
      el(
        "div.tools",
        ...[-1, 1].map((sign) =>
          button(`${sign < 0 ? "−" : "+"}${isTurn(axis) ? "r" : ""}${AXES[axis % 3]}`, () => this.jog(axis, sign))
        ),
      )
    );
    const teach = (action: string, tip: string) =>
      button(
        `Teach ${action}`,
        () => this.name.value.trim() ? this.use(this.name.value.trim(), action) : this.name.focus(),
        tip,
      );
    return [
      el("h3", "Tool"),
      el("div.tools", this.robot, this.stride),
      el("div.thirds", ...jogs),
      this.tool,
      el("h3", "Places"),
      this.name,
      el("div.tools", teach("frame", "Where the tool is"), teach("pose", "Where each joint is")),
      this.places.element,
    ];
  }

  private listPlaces(names: string[]): void {
    const row = (name: string) =>
      el(
        "div.tools",
        el("span.name", name),
        button("Go", () => this.go(name)),
        button("Delete", () => this.use(name, "forget")),
      );
    this.places.show(names, () => names.map(row));
  }

  /** The name's field keeps its own undo. */
  private keyDown(event: KeyboardEvent): void {
    const key = event.key.toLowerCase(), typing = event.target === this.name;
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || typing) return;
    event.preventDefault();
    for (const input of this.numbers) input.blur(); // so that it shows the number that comes back
    (key === "y" || event.shiftKey ? this.redo : this.undo).click();
  }

  /** It offers the place's name for teaching it again, unless another has been typed. */
  private go(name: string): void {
    if (["", this.offered].includes(this.name.value)) this.name.value = this.offered = name;
    this.use(name, "go");
  }

  private put(axis: number, value: number): void {
    const item = this.item.selectedIndex, placing = this.status.placings[item].with(axis, value);
    if (Math.abs(value) < LARGEST) {
      this.link.input({ put: { item, position: placing.slice(0, 3), rpy: placing.slice(3) } });
    }
  }

  private jog(axis: number, sign: number): void {
    const size = sign * STEPS[this.stride.selectedIndex][isTurn(axis) ? "degrees" : "mm"] * UNITS[axis];
    const by = [0, 0, 0].with(axis % 3, size);
    this.link.input({ jog: { robot: this.robot.selectedIndex, [isTurn(axis) ? "turn" : "move"]: by } });
  }

  private use(name: string, action: string): void {
    this.link.input({ place: { robot: this.robot.selectedIndex, name, action } });
  }
}
