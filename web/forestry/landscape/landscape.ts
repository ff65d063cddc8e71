/** Everything outdoors. */

import type { Texture, Vector3 } from "three";
import type { View } from "../../core/view.ts";
import type { HarvestScene } from "../types.ts";
import { CROWN_UNIFORMS } from "./crowns.ts";
import { distantForest } from "./distant_forest.ts";
import { Ground } from "./ground.ts";
import { Litter } from "./litter.ts";
import { Obstacles } from "./obstacles.ts";
import { Plants } from "./plants.ts";
import { addSky, TOWARDS_SUN } from "./sky.ts";
import { Woods } from "./woods.ts";

const SHADOW_RANGE = 38; // m

export class Landscape {
  readonly ground: Ground;
  readonly woods: Woods;
  readonly obstacles: Obstacles;
  readonly reflections: Texture | null;
  private readonly litter: Litter;
  private readonly plants: Plants | null;

  constructor(private readonly view: View, scene: HarvestScene) {
    this.reflections = addSky(view);
    this.ground = new Ground(view, scene.ground, scene.soil);
    this.woods = new Woods(view, scene);
    this.obstacles = new Obstacles(view);
    this.litter = new Litter(view, this.ground);
    this.plants = view.detailed ? new Plants(view, this.ground) : null;
    for (const tree of distantForest(this.ground, view.detailed)) this.woods.add(tree);
  }

  update(focus: Vector3, time: number, fromAbove: boolean): void {
    CROWN_UNIFORMS.time.value = time;
    this.ground.follow(focus);
    this.ground.ruts.update();
    this.woods.follow(focus);
    this.litter.follow(focus);
    this.plants?.follow(focus, !fromAbove);
    this.view.aimSun(TOWARDS_SUN, focus, SHADOW_RANGE);
  }
}
