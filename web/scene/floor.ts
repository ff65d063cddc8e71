/** A floor to judge sizes by. */

import * as THREE from "three";

export function floorMaterial(): THREE.Material {
  const color = new THREE.Color().setScalar(1.9); // It is tinted as other fixed things are, but should be paler.
  return new THREE.MeshLambertMaterial({ color, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 });
}

/** Lines a power of ten apart. Where the world has no ground, they lie under it and catch its shadow. */
export function gridUnder(bounds: THREE.Box3, isGround: boolean): THREE.Object3D {
  const size = bounds.isEmpty() ? 4 : bounds.getSize(new THREE.Vector3()).length();
  const spacing = 10 ** Math.round(Math.log10(size / 8)), cells = 2 * Math.ceil(1.5 * size / spacing);
  const grid = new THREE.GridHelper(cells * spacing, cells, 0x6c7a86, 0x9aa6b0).rotateX(Math.PI / 2);
  Object.assign(grid.material, { transparent: true, opacity: 0.4 });
  const floor = new THREE.Group().add(grid);
  floor.position.copy(bounds.getCenter(new THREE.Vector3()).divideScalar(spacing).round().multiplyScalar(spacing)).z =
    0;
  if (isGround) {
    const shadow = new THREE.ShadowMaterial({ opacity: 0.2, depthWrite: false });
    floor.add(
      Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(4 * size, 4 * size), shadow), { receiveShadow: true }),
    );
    floor.position.z = Math.min(bounds.min.z, 0) - size / 2000;
  }
  return floor;
}
