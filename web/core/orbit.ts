/** Looking about with the mouse: drag to turn, drag with the right button or Shift to pan, and scroll to zoom. */

import { type Camera, MathUtils, Vector3 } from "three";

const TURN = 0.005; // rad for each pixel
const STEEPEST = 1.55; // rad
const NEAREST = 1 / 30, FURTHEST = 12; // times the first distance
const LINE = 30, MOST_SCROLL = 150, ZOOM_SCROLL = 900; // pixels: in a line, in one event, and for zooming e times
const FOCAL_LENGTH = 5; // its place in a projection matrix, which gives it in half heights of the picture

export class Orbit {
  readonly shift = new Vector3();
  bearing = 0;
  rise = 0;
  distance = 1;
  private range: [number, number] = [0, Infinity];

  constructor(private readonly home: { bearing: number; rise: number; distance: number }) {
    this.reset();
  }

  reset(): void {
    Object.assign(this, this.home);
    this.shift.set(0, 0, 0);
    this.range = [this.distance * NEAREST, this.distance * FURTHEST];
  }

  turn(right: number, down: number): void {
    this.bearing -= TURN * right;
    this.rise = MathUtils.clamp(this.rise + TURN * down, -STEEPEST, STEEPEST);
  }

  pan(right: number, down: number, camera: Camera): void {
    const pixel = this.distance / innerHeight * 2 / camera.projectionMatrix.elements[FOCAL_LENGTH];
    this.shift.add(new Vector3(-right * pixel, down * pixel, 0).applyQuaternion(camera.quaternion));
  }

  zoom(factor: number): void {
    this.distance = MathUtils.clamp(this.distance * factor, ...this.range);
  }

  /** From what it looks at towards the eye. */
  direction(heading = 0): Vector3 {
    const bearing = heading + this.bearing, level = Math.cos(this.rise);
    return new Vector3(level * Math.cos(bearing), level * Math.sin(bearing), Math.sin(this.rise));
  }
}

export interface Gestures {
  /** Pixels moved. */
  drag(right: number, down: number, panning: boolean): void;
  zoom(factor: number): void;
  reset(): void;
}

/** A press whose default has been prevented, by a listener that was added earlier, is left alone. */
export function followMouse(canvas: HTMLElement, gestures: Gestures): void {
  let last: PointerEvent | null = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.defaultPrevented) return;
    canvas.setPointerCapture(event.pointerId);
    last = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    gestures.drag(event.clientX - last.clientX, event.clientY - last.clientY, event.shiftKey || event.buttons > 1);
    last = event;
  });
  canvas.addEventListener("lostpointercapture", () => last = null);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("dblclick", () => gestures.reset());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const scrolled = MathUtils.clamp(event.deltaY * (event.deltaMode ? LINE : 1), -MOST_SCROLL, MOST_SCROLL);
    gestures.zoom(Math.exp(scrolled / ZOOM_SCROLL));
  }, { passive: false });
}
