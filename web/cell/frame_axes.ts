/** Three short axes at each frame and tool: x red, y green and z blue. */

import * as THREE from "three";
import { LAYERS } from "../core/view.ts";

const SIZE = 0.012; // of the camera's distance

export class FrameAxes {
  private readonly group = new THREE.Group();

  constructor(scene: THREE.Object3D) {
    scene.add(this.group);
  }

  update(placings: number[][], distance: number): void {
    while (this.group.children.length < placings.length) {
      const axes = Object.assign(new THREE.AxesHelper(), { renderOrder: LAYERS.marks });
      Object.assign(axes.material, { depthTest: false, transparent: true });
      this.group.add(axes);
    }
    this.group.children.forEach((axes, index) => {
      if (!(axes.visible = index < placings.length)) return;
      const [x, y, z, roll, pitch, yaw] = placings[index];
      axes.position.set(x, y, z);
      axes.rotation.set(roll, pitch, yaw, "ZYX");
      axes.scale.setScalar(SIZE * distance);
    });
  }
}
