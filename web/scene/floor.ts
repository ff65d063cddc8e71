/** A floor to judge sizes by. */

import * as THREE from "three";

const PALER = 1.9; // than other fixed things, whose tint it gets too
const BEHIND_THE_GRID = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 };
const EMPTY_SIZE = 4; // m, of a scene with nothing in it
/** `cells` lie across the scene, about, and `reach` is in its sizes each way. */
const GRID = { cells: 8, reach: 1.5, axes: 0x6c7a86, lines: 0x9aa6b0, opacity: 0.4 };
/** `side` and `drop`, below the lowest thing, are in sizes of the scene. */
const SHADOW = { side: 4, drop: 1 / 2000, opacity: 0.2 };

export function floorMaterial(): THREE.Material {
  return new THREE.MeshLambertMaterial({ color: new THREE.Color().setScalar(PALER), ...BEHIND_THE_GRID });
}

/** Lines a power of ten apart. Where the world has no ground, they lie under it and catch its shadow. */
export function gridUnder(bounds: THREE.Box3, isGround: boolean): THREE.Object3D {
  const size = bounds.isEmpty() ? EMPTY_SIZE : bounds.getSize(new THREE.Vector3()).length();
  const spacing = 10 ** Math.round(Math.log10(size / GRID.cells)), cells = 2 * Math.ceil(GRID.reach * size / spacing);
  const grid = new THREE.GridHelper(cells * spacing, cells, GRID.axes, GRID.lines).rotateX(Math.PI / 2);
  Object.assign(grid.material, { transparent: true, opacity: GRID.opacity });
  const floor = new THREE.Group().add(grid);
  bounds.getCenter(floor.position).divideScalar(spacing).round().multiplyScalar(spacing).setZ(0);
  if (isGround) {
    const shadow = new THREE.ShadowMaterial({ opacity: SHADOW.opacity, depthWrite: false });
    const plane = new THREE.PlaneGeometry(SHADOW.side * size, SHADOW.side * size);
    floor.add(Object.assign(new THREE.Mesh(plane, shadow), { receiveShadow: true }));
    floor.position.z = Math.min(bounds.min.z, 0) - SHADOW.drop * size;
  }
  return floor;
}
