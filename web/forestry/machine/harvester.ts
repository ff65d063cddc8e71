/** The built-in harvester. */

import * as cabin from "./cabin.ts";
import * as carrier from "./carrier.ts";
import * as crane from "./crane.ts";
import * as head from "./head.ts";
import { type Model, SHARED } from "./model.ts";

const CRANE: crane.Sizes = {
  pivot: 1.15,
  boom: 4.3,
  outerBoom: 3.1,
  liftFoot: [0.3, 0, 0.3],
  liftEye: [1.15, 0, -0.24],
};
const TILT: crane.Ram = {
  barrel: ["tilt_frame", [-0.2, 0, -0.15]],
  piston: ["head", [-0.3, 0, -0.2]],
  length: 0.5,
  radius: 0.04,
};

export const HARVESTER: Model = {
  bodywork: [
    ...SHARED,
    [/^rear_frame$/, carrier.rearFrame],
    [/^front_frame$/, carrier.frontFrame],
    [/^crane_base$/, crane.craneBase],
    [/^pillar$/, () => crane.pillar(CRANE)],
    [/^boom$/, () => crane.boom(CRANE)],
    [/^outer_boom$/, () => crane.outerBoom(CRANE)],
    [/^telescope$/, () => crane.telescope(2.9)],
    [/^tilt_frame$/, head.tiltFrame],
    [/^head$/, head.headFrame],
    [/_knife$/, head.knife],
    [/_roller_arm$/, head.rollerArm],
    [/_roller$/, head.roller],
    [/^saw_bar$/, head.sawBar],
  ],
  bars: { front_frame: cabin.posts },
  rams: [...crane.rams(CRANE), TILT],
  inCab: (piece) => piece,
  eye: [0.76, 0, 1.95],
  seatTurns: false,
};
