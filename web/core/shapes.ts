/** The model's shapes as triangles. Round ones lie along z. */

import * as THREE from "three";
import { fromBase64, type Part } from "./wire.ts";

const SEGMENTS = 40, CAP_RINGS = 8; // round a shape, and on a capsule's end
const CREASE = Math.cos(0.6); // Faces that meet more sharply keep their edge.
const PLANE_SIDE = 4000, PLANE_CELLS = 40; // m, and across it
const LEAST_AREA = 1e-20; // m², as which a face's own normal counts if no neighbour's does
const COLOUR_BYTES = 4; // for each face
const MOST_CELLS = 700; // across a height field that is drawn whole
const MOST_NEIGHBOURS = 200; // faces round a vertex, beyond which it is not smoothed

/** From each attribute's numbers, vertex by vertex. `position` must be among them. */
export function geometryFrom(columns: Record<string, number[]>, corners: number[] | null = null): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry().setIndex(corners), count = columns.position.length / 3;
  for (const [name, values] of Object.entries(columns)) {
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(values, values.length / count));
  }
  return geometry;
}

export class HeightField {
  readonly heights: Float32Array;
  readonly columns: number;
  readonly rows: number;
  readonly cell: number;

  constructor(part: Part) {
    this.heights = new Float32Array(fromBase64(part.heights!).buffer);
    [this.columns, this.cell] = [part.columns!, part.cell!];
    this.rows = this.heights.length / this.columns;
    if (!(this.cell > 0)) throw new RangeError("A height field's cells have no size");
  }

  /** As the physics has it: two triangles to a cell, and the edge's heights carry on. */
  at(x: number, y: number): number {
    const { clamp } = THREE.MathUtils, { columns, heights } = this;
    const across = clamp(x / this.cell, 0, columns - 1), up = clamp(y / this.cell, 0, this.rows - 1);
    const i = Math.min(Math.floor(across), columns - 2), j = Math.min(Math.floor(up), this.rows - 2);
    const u = across - i, v = up - j, k = j * columns + i, corner = heights[u >= v ? k + 1 : k + columns];
    return heights[k] + Math.max(u, v) * (corner - heights[k]) + Math.min(u, v) * (heights[k + columns + 1] - corner);
  }

  /** The surface over every pair of an x and a y. */
  surface(xs: number[], ys: number[]): THREE.BufferGeometry {
    const points = new Float32Array(3 * xs.length * ys.length), corners: number[] = [], width = xs.length;
    ys.forEach((y, j) =>
      xs.forEach((x, i) => {
        const k = j * width + i;
        points.set([x, y, this.at(x, y)], 3 * k);
        if (i && j) corners.push(k - width - 1, k - width, k, k - width - 1, k, k - 1);
      })
    );
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(points, 3));
    geometry.setIndex(corners).computeVertexNormals();
    return geometry;
  }
}

/** Loose triangles, smooth wherever their neighbours lie nearly flat with them. */
function creased(points: ArrayLike<number>, corners: ArrayLike<number>): THREE.BufferGeometry {
  const positions = new Float32Array(3 * corners.length), normals = new Float32Array(3 * corners.length);
  const places = new Map<string, number[]>(), round: number[][] = [], faces: THREE.Vector3[] = [], areas: number[] = [];
  for (let k = 0; k < points.length; k += 3) {
    const key = `${points[k]},${points[k + 1]},${points[k + 2]}`;
    round.push(places.get(key) ?? places.set(key, []).get(key)!);
  }
  const triangle = new THREE.Triangle(), ends = [triangle.a, triangle.b, triangle.c];
  for (let face = 0; 3 * face < corners.length; face++) {
    ends.forEach((end, k) => {
      end.fromArray(points, 3 * corners[3 * face + k]).toArray(positions, 3 * (3 * face + k));
      round[corners[3 * face + k]].push(face);
    });
    faces.push(triangle.getNormal(new THREE.Vector3()));
    areas.push(triangle.getArea());
  }
  const sum = new THREE.Vector3();
  for (let corner = 0; corner < corners.length; corner++) {
    const own = faces[Math.floor(corner / 3)], neighbours = round[corners[corner]];
    sum.copy(own).multiplyScalar(LEAST_AREA);
    for (const face of neighbours.length > MOST_NEIGHBOURS ? [] : neighbours) {
      if (own.dot(faces[face]) > CREASE) sum.addScaledVector(faces[face], areas[face]);
    }
    sum.normalize().toArray(normals, 3 * corner);
  }
  return new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3));
}

/** A line of (radius, z) points, turned about z. */
export function turned(profile: [number, number][], segments = SEGMENTS): THREE.BufferGeometry {
  const points: number[] = [], corners: number[] = [];
  profile.forEach(([radius, z], ring) => {
    for (let k = 0; k < segments; k++) {
      const angle = 2 * Math.PI * k / segments, here = ring * segments + k, next = ring * segments + (k + 1) % segments;
      points.push(radius * Math.cos(angle), radius * Math.sin(angle), z);
      if (ring) corners.push(here - segments, next - segments, next, here - segments, next, here);
    }
  });
  return creased(points, corners);
}

function mesh(part: Part): THREE.BufferGeometry {
  const corners = new Uint32Array(fromBase64(part.triangles!).buffer);
  const geometry = creased(new Float32Array(fromBase64(part.vertices!).buffer), corners);
  if (!part.colours) return geometry;
  const bytes = fromBase64(part.colours), colours = new Float32Array(3 * corners.length), colour = new THREE.Color();
  for (let corner = 0; corner < corners.length; corner++) {
    const at = COLOUR_BYTES * Math.floor(corner / 3);
    colour.setHex(bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2]).toArray(colours, 3 * corner);
  }
  return geometry.setAttribute("color", new THREE.BufferAttribute(colours, 3));
}

function wholeField(field: HeightField): THREE.BufferGeometry {
  const lines = (count: number) => {
    const cells = Math.min(count - 1, MOST_CELLS);
    return Array.from({ length: cells + 1 }, (_, k) => Math.round(k * (count - 1) / cells) * field.cell);
  };
  return field.surface(lines(field.columns), lines(field.rows));
}

export function geometryOf(part: Part): THREE.BufferGeometry {
  if (part.shape === "mesh") return mesh(part);
  if (part.shape === "field") return wholeField(new HeightField(part));
  const { radius, length, top_radius, size, profile } = part.sizes!;
  switch (part.shape) {
    case "box":
      return new THREE.BoxGeometry(...size);
    case "sphere":
      return new THREE.SphereGeometry(radius, SEGMENTS, SEGMENTS / 2);
    case "capsule":
      return new THREE.CapsuleGeometry(radius, length, CAP_RINGS, SEGMENTS).rotateX(Math.PI / 2);
    case "cylinder":
    case "cone":
      return new THREE.CylinderGeometry(top_radius ?? radius, radius, length, SEGMENTS).rotateX(Math.PI / 2);
    case "revolution":
      return turned([...profile, profile[0]]);
    case "extrusion": {
      const outline = new THREE.Shape(profile.map((point) => new THREE.Vector2(...point)));
      return new THREE.ExtrudeGeometry(outline, { depth: length, bevelEnabled: false }).translate(0, 0, -length / 2);
    }
    default:
      return new THREE.PlaneGeometry(PLANE_SIDE, PLANE_SIDE, PLANE_CELLS, PLANE_CELLS);
  }
}

/** From the part's frame to its thing's. */
export function placingOf({ rotation, position = [0, 0, 0] }: Part): THREE.Matrix4 {
  const matrix = new THREE.Matrix4();
  if (rotation) matrix.set(...rotation[0], 0, ...rotation[1], 0, ...rotation[2], 0, 0, 0, 0, 1);
  return matrix.setPosition(...position);
}
