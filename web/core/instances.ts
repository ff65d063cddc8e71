/** Any number of copies of one shape in one draw call. Copies come and go by their keys. */

import * as THREE from "three";

const WHITE = new THREE.Color(1, 1, 1);
const FIRST_ROOM = 4, GROWTH = 4; // copies, and times as many when they are full
const COLUMN_SIZES = { matrix: 16, colour: 3, extra: 4 };

export class InstanceSet<Key> {
  readonly mesh: THREE.InstancedMesh;
  readonly keys: Key[] = [];
  private readonly slots = new Map<Key, number>();
  /** For each copy: its matrix, its colour, and four numbers that a shader knows as `extra`. */
  private columns: THREE.InstancedBufferAttribute[] = [];

  constructor(parent: THREE.Object3D, geometry: THREE.BufferGeometry, material: THREE.Material) {
    this.mesh = new THREE.InstancedMesh(geometry, material, 0);
    Object.assign(this.mesh, { frustumCulled: false, castShadow: true, receiveShadow: true, visible: false });
    this.mesh.userData.instances = this;
    this.reserve(FIRST_ROOM);
    parent.add(this.mesh);
  }

  add(key: Key, matrix: THREE.Matrix4, colour = WHITE, extra: readonly number[] = []): void {
    const slot = this.keys.length;
    if (slot === this.columns[0].count) this.reserve(GROWTH * slot);
    this.keys.push(key);
    this.slots.set(key, slot);
    [matrix.elements, colour.toArray(), extra].forEach((values, k) => this.write(this.columns[k], slot, values));
    this.recount();
  }

  move(key: Key, matrix: THREE.Matrix4): void {
    const slot = this.slots.get(key);
    if (slot !== undefined) this.write(this.columns[0], slot, matrix.elements);
  }

  remove(key: Key): void {
    const slot = this.slots.get(key);
    if (slot === undefined) return;
    const lastKey = this.keys.pop()!, last = this.keys.length;
    this.slots.delete(key);
    if (slot < last) {
      this.slots.set(this.keys[slot] = lastKey, slot);
      for (const column of this.columns) {
        this.write(column, slot, column.array.subarray(last * column.itemSize, (last + 1) * column.itemSize));
      }
    }
    this.recount();
  }

  clear(): void {
    this.keys.length = 0;
    this.slots.clear();
    this.recount();
  }

  dispose(): void {
    this.mesh.removeFromParent().dispose();
    this.mesh.geometry.dispose();
  }

  private recount(): void {
    this.mesh.visible = (this.mesh.count = this.keys.length) > 0;
  }

  /** Keeps one range to upload, so that a few moving copies among thousands cost little. */
  private write(column: THREE.InstancedBufferAttribute, slot: number, values: ArrayLike<number>): void {
    const start = slot * column.itemSize, end = start + column.itemSize;
    column.array.set(values, start);
    const range = column.updateRanges[0] ??= { start, count: 0 };
    range.count = Math.max(range.start + range.count, end) - (range.start = Math.min(range.start, start));
    column.needsUpdate = true;
  }

  private reserve(count: number): void {
    this.mesh.dispose();
    this.mesh.geometry.dispose();
    this.columns = Object.values(COLUMN_SIZES).map((size, k) => {
      const values = new Float32Array(count * size);
      values.set(this.columns[k]?.array ?? []);
      return new THREE.InstancedBufferAttribute(values, size).setUsage(THREE.DynamicDrawUsage);
    });
    [this.mesh.instanceMatrix, this.mesh.instanceColor] = this.columns;
    this.mesh.geometry.setAttribute("extra", this.columns[2]);
  }
}
