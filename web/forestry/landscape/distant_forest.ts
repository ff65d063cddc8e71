/** A forest beyond the edge of the site, of which the physics knows nothing. */

import { Vector2 } from "three";
import { Actor } from "../../core/stage.ts";
import type { Tree } from "../types.ts";
import type { Ground } from "./ground.ts";
import { seeded } from "./random.ts";

const SEED = 21;
const BELT = 45; // m deep
const RAGGED = 8; // m over which it thins out towards the site
const AREA_PER_TREE = 13; // m²
const MOST_TREES = 2600;
const LOW_DETAIL_THINNING = 5;
/** A draw from 0 to 1 gives the first that it is `below`. The `crown` starts at this share of the height. */
const MIX = [
  { species: "spruce", below: 0.58, crown: 0.12 },
  { species: "pine", below: 0.85, crown: 0.5 },
  { species: "birch", below: 1, crown: 0.3 },
] as const;
const HEIGHTS = [13, 25] as const; // m
const SLENDERNESS = 80, BUTT_SWELL = 1.3; // the height, and the diameter at the ground, over the dbh
const LEAST_SPREAD = 0.8, HEIGHT_PER_SPREAD = 14; // m of a crown's radius, and m of height for each one more

export function distantForest(ground: Ground, detailed: boolean): Actor[] {
  const random = seeded(SEED), { min, max } = ground.bounds, size = max.clone().sub(min);
  const area = 2 * BELT * (size.x + size.y + 2 * BELT), trees: Actor[] = [];
  while (trees.length < Math.min(area / AREA_PER_TREE, MOST_TREES) / (detailed ? 1 : LOW_DETAIL_THINNING)) {
    const place = new Vector2(random(min.x - BELT, max.x + BELT), random(min.y - BELT, max.y + BELT));
    if (ground.bounds.distanceToPoint(place) <= random(0, RAGGED)) continue;
    const draw = random(), { species, crown } = MIX.find(({ below }) => draw < below)!;
    const height = random(...HEIGHTS), dbh = height / SLENDERNESS, spread = LEAST_SPREAD + height / HEIGHT_PER_SPREAD;
    const stem = { dbh, base: BUTT_SWELL * dbh, height, from: 0, to: height };
    const look: Tree = { kind: "tree", species, ...stem, crown: height * crown, spread, bare: 0 };
    const actor = new Actor({ id: -1 - trees.length, look });
    actor.position.set(place.x, place.y, ground.heightAt(place.x, place.y));
    trees.push(actor);
  }
  return trees;
}
