/** Ruts: tiles of finer ground, pressed down, which are drawn in place of the plain ground. */

import * as THREE from "three";
import { geometryFrom } from "../../core/shapes.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import { LAYERS } from "../../core/view.ts";
import { fromBase64 } from "../../core/wire.ts";

const TILE = 16; // nodes along a side
const LID = 0.015; // m over the ground
const ORDER = { floor: LAYERS.ground - 0.2, lid: LAYERS.ground - 0.1 };

/** Follows the ground's own colouring: the deeper, the more of bare, wet soil. */
export const RUT_SHADING = `
const vec3 DRY = vec3(0.15, 0.105, 0.06), WET = vec3(0.05, 0.034, 0.022);
const float TORN = 0.035, SODDEN = 0.3, GRAIN_TILE = 0.9; // m
float grain = 0.55 + 4.0 * texture2D(litter, place / GRAIN_TILE).g;
vec3 soil = mix(DRY, WET, smoothstep(0.0, SODDEN, sunk)) * grain;
diffuseColor.rgb = mix(diffuseColor.rgb, soil, smoothstep(0.0, TORN, sunk));`;

interface Tile {
  column: number;
  row: number;
  depths: Uint8Array;
  step: number;
}

const keyOf = (column: number, row: number) => `${column},${row}`;

/**
 * The ground is one coarse mesh, with no holes. So each rut's floor is drawn first, and then an unseen lid over it,
 * which keeps the ground from being drawn there.
 */
export class Ruts implements Scenery {
  changes = 0;
  private cell = 1;
  private readonly tiles = new Map<string, Tile>();
  private readonly meshes = new Map<string, THREE.Mesh[]>();
  private readonly stale = new Map<string, [number, number]>();
  private readonly unseen = new THREE.MeshBasicMaterial({ colorWrite: false });

  constructor(
    private readonly scene: THREE.Scene,
    private readonly heightAt: (x: number, y: number) => number,
    private readonly material: THREE.Material,
  ) {}

  add(actor: Actor): void {
    const { ruts } = actor.thing;
    if (!ruts) return;
    this.cell = ruts.cell;
    const [column, row] = this.touch(actor);
    this.tiles.set(keyOf(column, row), { column, row, depths: fromBase64(ruts.depths), step: ruts.step });
  }

  move(): void {}

  remove(actor: Actor): void {
    if (actor.thing.ruts) this.tiles.delete(keyOf(...this.touch(actor)));
  }

  /** m, at the nearest node. */
  depthAt(x: number, y: number): number {
    return this.node(Math.round(x / this.cell), Math.round(y / this.cell));
  }

  update(): void {
    for (const [key, [column, row]] of this.stale) {
      for (const mesh of this.meshes.get(key) ?? []) mesh.removeFromParent().geometry.dispose();
      const meshes = this.build(column, row);
      this.meshes.set(key, meshes);
      for (const mesh of meshes) this.scene.add(mesh);
    }
    this.stale.clear();
  }

  /** The cells on a tile's south and west sides belong to its neighbours' meshes. */
  private touch({ position }: Actor): [number, number] {
    const [column, row] = [position.x, position.y].map((k) => Math.round(k / (TILE * this.cell)));
    for (const i of [column - 1, column]) for (const j of [row - 1, row]) this.stale.set(keyOf(i, j), [i, j]);
    this.changes++;
    return [column, row];
  }

  private node(i: number, j: number): number {
    const tile = this.tiles.get(keyOf(Math.floor(i / TILE), Math.floor(j / TILE)));
    return tile ? tile.step * (tile.depths[(j - TILE * tile.row) * TILE + i - TILE * tile.column] ?? 0) : 0;
  }

  private build(column: number, row: number): THREE.Mesh[] {
    const floor: number[] = [], lid: number[] = [], depth: number[] = [], corners: number[] = [], width = TILE + 1;
    for (let j = 0; j <= TILE; j++) {
      for (let i = 0; i <= TILE; i++) {
        const [across, up] = [TILE * column + i, TILE * row + j], [x, y] = [across * this.cell, up * this.cell];
        const k = depth.push(this.node(across, up)) - 1, z = this.heightAt(x, y);
        floor.push(x, y, z - depth[k]);
        lid.push(x, y, z + (depth[k] ? LID : 0));
        const cell = [k - width - 1, k - width, k, k - width - 1, k, k - 1];
        if (i && j && cell.some((corner) => depth[corner] > 0)) corners.push(...cell);
      }
    }
    if (!corners.length) return [];
    const geometry = geometryFrom({ position: floor, depth }, corners);
    geometry.computeVertexNormals();
    return [
      Object.assign(new THREE.Mesh(geometry, this.material), { receiveShadow: true, renderOrder: ORDER.floor }),
      Object.assign(new THREE.Mesh(geometryFrom({ position: lid }, corners), this.unseen), { renderOrder: ORDER.lid }),
    ];
  }
}
