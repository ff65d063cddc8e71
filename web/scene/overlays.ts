/** What the physics sees: contact points, the shapes that collide, and each level of the volumes round them. */

import * as THREE from "three";
import { button, el } from "../core/dom.ts";
import { InstanceSet } from "../core/instances.ts";
import type { Page } from "../core/presentation.ts";
import { Solids } from "../core/solids.ts";
import { type Readings, SensorViews } from "./sensors.ts";
import type { WorldStatus } from "./types.ts";

const LEVEL_COLOURS = [0x1f77d0, 0x17a05a, 0xe08a00, 0xa445d1, 0xd1395c];
const Z_AXIS = new THREE.Vector3(0, 0, 1);
const LIMIT = 8; // levels
const HIDDEN = 0.3; // opacity of lines that are inside or behind something
const HALF_RING = 12; // sides
const CONTACT_COLOUR = 0xe0243a;
const DOT = 1 / 300, LEAST_ARROW = 0.01, ARROW_GROWTH = 0.05; // of the camera's distance
const DOT_SEGMENTS = [8, 6];
const NO_FORCE = 1e-9; // N

/** A contact is its position, normal and force. A box is two corners, and a capsule its start, span and radius. */
interface Drawn {
  contacts?: number[][];
  boxes?: number[][];
  capsules?: number[][];
}

function boxLines([x0, y0, z0, x1, y1, z1]: number[], lines: number[]): void {
  for (const [a, b] of [[0, 0], [0, 1], [1, 0], [1, 1]]) {
    const [x, y, u, z] = [a ? x1 : x0, b ? y1 : y0, a ? y1 : y0, b ? z1 : z0];
    lines.push(x, y, z0, x, y, z1, x, y0, z, x, y1, z, x0, u, z, x1, u, z);
  }
}

/** A ring at each end, and two outlines from end to end. */
function capsuleLines([x, y, z, dx, dy, dz, radius]: number[], lines: number[]): void {
  const start = new THREE.Vector3(x, y, z), span = new THREE.Vector3(dx, dy, dz), length = span.length();
  const turn = new THREE.Quaternion().setFromUnitVectors(Z_AXIS, length ? span.normalize() : Z_AXIS);
  const loops: ((c: number, s: number, far: number) => number[])[] = [
    (c, s) => [c, s, 0],
    (c, s) => [c, s, length],
    (c, s, far) => [c, 0, s + far],
    (c, s, far) => [0, c, s + far],
  ];
  for (const loop of loops) {
    const points = Array.from({ length: 2 * (HALF_RING + 1) }, (_, k) => {
      const isFar = k <= HALF_RING, angle = Math.PI / HALF_RING * (isFar ? k : k - 1);
      const local = loop(radius * Math.cos(angle), radius * Math.sin(angle), isFar ? length : 0);
      return new THREE.Vector3().fromArray(local).applyQuaternion(turn).add(start);
    });
    points.forEach((point, k) => lines.push(...point, ...points[(k + 1) % points.length]));
  }
}

export class Overlays {
  readonly element = el("div.tools.wrapping");
  readonly sensors: SensorViews;
  private readonly wanted = new Set<string>();
  private readonly drawn = new Map<string, { data: unknown; lines: THREE.LineSegments }>();
  private readonly dots: InstanceSet<number>;
  private levels = 0;

  constructor(private readonly page: Page, looks: Solids, hasSensors: boolean) {
    const colliding = new Solids((thing) => thing.solids ?? thing.parts);
    const shapes = button("Collision shapes", () => {
      if (!page.stage.sceneries.includes(colliding)) {
        page.stage.sceneries.push(colliding);
        for (const actor of page.stage.actors.values()) if (actor.shown) colliding.add(actor);
      }
      looks.group.visible = !(colliding.group.visible = shapes.classList.toggle("on"));
    });
    page.view.scene.add(colliding.group);
    const red = new THREE.MeshBasicMaterial({ color: CONTACT_COLOUR, depthTest: false, transparent: true });
    this.dots = new InstanceSet(page.view.scene, new THREE.SphereGeometry(1, ...DOT_SEGMENTS), red);
    this.dots.mesh.castShadow = false;
    this.element.append(shapes);
    if (page.link) this.element.append(this.toggle("Contacts", "contacts"));
    this.sensors = new SensorViews(page.view.scene);
    if (page.link && hasSensors) this.element.appendChild(this.toggle("Sensors", "sensors")).click();
  }

  /** `distance` is the camera's, by which marks are sized. */
  update({ levels }: WorldStatus, distance: number): void {
    const { link, view } = this.page;
    if (!link) return;
    this.sensors.update(link.overlays.get("sensors") as Readings | undefined);
    for (; this.levels < Math.min(levels, LIMIT); this.levels++) {
      this.element.append(this.toggle(this.levels ? `Level ${this.levels}` : "Boxes", `volumes ${this.levels}`));
    }
    for (const [name, { data, lines }] of this.drawn) {
      if (this.wanted.has(name) && (link.overlays.get(name) ?? data) === data) continue;
      lines.removeFromParent().geometry.dispose();
      lines.traverse((each) => ((each as THREE.LineSegments).material as THREE.Material).dispose());
      if (name === "contacts") this.dots.clear();
      this.drawn.delete(name);
    }
    for (const [name, data] of link.overlays) {
      if (this.drawn.has(name) || !data || name === "sensors") continue;
      this.drawn.set(name, { data, lines: this.linesOf(name, data as Drawn, distance) });
      view.scene.add(this.drawn.get(name)!.lines);
    }
  }

  private linesOf(
    name: string,
    { contacts = [], boxes = [], capsules = [] }: Drawn,
    distance: number,
  ): THREE.LineSegments {
    const lines: number[] = [], most = contacts.reduce((most, row) => Math.max(most, row.at(-1)!), NO_FORCE);
    for (const box of boxes) boxLines(box, lines);
    for (const capsule of capsules) capsuleLines(capsule, lines);
    contacts.forEach(([x, y, z, nx, ny, nz, force], k) => {
      const length = distance * (LEAST_ARROW + ARROW_GROWTH * Math.sqrt(force / most)), size = DOT * distance;
      lines.push(x, y, z, x + nx * length, y + ny * length, z + nz * length);
      this.dots.add(k, new THREE.Matrix4().makeScale(size, size, size).setPosition(x, y, z));
    });
    const isContacts = name === "contacts", level = Number(name.split(" ")[1]);
    const color = isContacts ? CONTACT_COLOUR : LEVEL_COLOURS[level % LEVEL_COLOURS.length];
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(lines, 3));
    const [seen, hidden] = [true, false].map((depthTest) => {
      const opacity = depthTest || isContacts ? 1 : HIDDEN;
      return new THREE.LineSegments(
        geometry,
        new THREE.LineBasicMaterial({ color, depthTest, opacity, transparent: true }),
      );
    });
    return seen.add(hidden);
  }

  private toggle(label: string, name: string): HTMLButtonElement {
    const made = button(label, () => {
      made.classList.toggle("on") ? this.wanted.add(name) : this.wanted.delete(name);
      this.page.link!.askForOverlays([...this.wanted]);
    });
    return made;
  }
}
