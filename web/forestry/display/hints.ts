/** The next step, in words and with the driver's own controls. */

import { el } from "../../core/dom.ts";
import type { HarvestScene, Status } from "../types.ts";

const HARVESTING: Record<string, string> = {
  drive: "Drive towards the marked tree {drive+}",
  steer_left: "Drive {drive+} and steer left {steer+} to the marked tree",
  steer_right: "Drive {drive+} and steer right {steer-} to the marked tree",
  reverse: "Reverse until the marked tree is well ahead {drive-}",
  turn_left: "Turn the head left {rotator+} so that it opens away from you",
  turn_right: "Turn the head right {rotator-} so that it opens away from you",
  aim_left: "Turn the head left {rotator+} until it faces along the arrow",
  aim_right: "Turn the head right {rotator-} until it faces along the arrow",
  pull_in: "Pull the head in, clear of the trees {reach-}",
  raise: "Raise the head off the ground {lift+}",
  slew_left: "Swing left to the marked tree {slew+}",
  slew_right: "Swing right to the marked tree {slew-}",
  lower: "Lower the head for a low stump {lift-}",
  reach: "Reach out until the head meets the stem {reach+}",
  grip: "Close the head on the stem {grip}",
  open: "The head is shut on nothing. Open it {grip}",
  fell: "Hold the saw until it is through {saw+}",
  tilt_down: "Tilt the head down to fell the tree {tilt}",
  falling: "Let it fall. If it hangs up, raise {lift+} and pull in {reach-}",
  lift_stem: "Raise the butt clear of the ground {lift+}",
  make_room: "The log would hit the machine. Reach out {reach+}",
  feed: "Feed to the next length {next_length}",
  feeding: "Feeding. It stops by itself at the length",
  feed_back: "The feed has stalled. Feed back {feed-} to take a run at it",
  cut_short: "It will feed no further. Hold the saw {saw+} to cut here, or open the head {grip} to leave it",
  cut: "Hold the saw to cut the log {saw+}",
  drop: "That was the last log. Open the head to drop the top {grip}",
  tilt_up: "Tilt the head up for the next tree {tilt}",
  pick_up: "A felled tree still has logs in it. Tilt the head down {tilt} over its butt, and grip it {grip}",
  stop_feed: "Stop the feed {next_length} and wait until they have gone",
  done: "No trees are left. For the results, press {finish} twice",
};
/** $ stands for the product, and @ for the place that is marked. */
const FORWARDING: Record<string, string> = {
  seat_forward: "Turn the seat to face forward {seat}",
  seat_bunk: "Turn the seat to face the bunk {seat}",
  drive: "Drive on {drive+} to @",
  steer_left: "Drive {drive+} and steer left {steer+} to @",
  steer_right: "Drive {drive+} and steer right {steer-} to @",
  reverse: "Back up {drive-} to @",
  reverse_left: "Back up {drive-} and steer left {steer+} to @",
  reverse_right: "Back up {drive-} and steer right {steer-} to @",
  look: "Wait a moment, while the way to @ is worked out",
  no_way: "Find a way round what is in the way to @",
  untangle: "The logs on top lie too steeply to be taken. Push them over with the grapple",
  halt: "Stop here",
  stuck: "Something holds these logs down. Open the grapple {grapple+}",
  regrip: "That is a poor hold. Put the logs down {lift-} and take them again",
  open: "Open the grapple {grapple+}",
  raise: "Raise the grapple clear {lift+}",
  lift: "Lift the logs clear of the stakes {lift+}",
  slew_left: "Swing left {slew+} to @",
  slew_right: "Swing right {slew-} to @",
  reach: "Reach out {reach+} to @",
  pull_in: "Pull in {reach-} to @",
  turn_left: "Turn the grapple left {rotator+} along the pink line",
  turn_right: "Turn the grapple right {rotator-} along the pink line",
  lower: "Lower the grapple round the logs {lift-}",
  close: "Close the grapple until it stops {grapple-}",
  open_rising: "The tongs are digging in. Raise {lift+} as you open {grapple+}",
  close_rising: "The tongs are digging in. Raise {lift+} as you close {grapple-}",
  narrow: "Close the grapple a little {grapple-} to take only the marked logs",
  heavy: "That is heavy so far out. Pull in {reach-} as you lift {lift+}",
  squeeze: "The logs have settled. Close the grapple tight again {grapple-}",
  put_down: "Lower the logs until they lie {lift-}",
  let_go: "Open the grapple to leave them {grapple+}",
  await_logs: "Wait for the harvester to cut more logs",
  done: "No logs are left. For the results, press {finish} twice",
};
const WAYPOINTS: Record<string, Record<string, string>> = {
  gate: {
    drive: "Drive on to the yellow gate {drive+}",
    steer_left: "Drive {drive+} and steer left {steer+} to the yellow gate",
    steer_right: "Drive {drive+} and steer right {steer-} to the yellow gate",
    reverse: "The yellow gate is not ahead. Back up {drive-} until it is",
    reverse_left: "The yellow gate is not ahead. Back up {drive-} and steer left {steer+} until it is",
    reverse_right: "The yellow gate is not ahead. Back up {drive-} and steer right {steer-} until it is",
  },
  target: {
    slew_left: "Swing left to the yellow ball {slew+}",
    slew_right: "Swing right to the yellow ball {slew-}",
    reach: "The ball is further out. Reach out {reach+}",
    pull_in: "The ball is nearer. Pull in {reach-}",
    raise: "Raise to the ball {lift+}",
    lower: "Lower to the ball {lift-}",
    hold: "Let go, and hold it there",
  },
};
const PLACES: Record<string, string> = {
  pile: "the marked pile of $",
  bunk: "the bunk",
  lot: "the lot for $",
  aside: "the ground",
  full: "the landing. The load is full",
  last: "the landing. No $ is left",
};
const SHARED: Record<string, string> = {
  stop: "Let go of every control, and wait until they have gone",
  operator: "The automatic operator is driving. Take over {operator}",
  paused: "Paused. Carry on {pause}",
};

/** Each {action} becomes a key cap. */
export function worded(text: string, nameOf: (action: string) => string): (Node | string)[] {
  return text.split(/\{(.+?)\}/).map((piece, k) => k % 2 ? el("kbd", nameOf(piece)) : piece);
}

export class Hints {
  private readonly element = el("div.panel#hint");
  private shown = "";

  constructor(parent: HTMLElement, private readonly scene: HarvestScene) {
    parent.prepend(this.element);
  }

  show(step: string | undefined, { gently, place, product }: Status, nameOf: (action: string) => string): void {
    const words = { ...SHARED, ...this.scene.bunk ? FORWARDING : HARVESTING, ...WAYPOINTS[place ?? ""] }[step ?? ""] ??
      "";
    const text = words.replace("@", PLACES[place ?? ""]) + (words && gently ? " · slowly {fine}" : "");
    const label = this.scene.products?.[product ?? -1]?.toLowerCase() ?? "logs";
    const state = step + label + text.replace(/\{(.+?)\}/g, (_, action) => nameOf(action));
    if (state === this.shown) return;
    this.shown = state;
    const named = (piece: Node | string) => typeof piece === "string" ? piece.split("$").join(label) : piece;
    this.element.replaceChildren(...text ? worded(text, nameOf).map(named) : []);
    this.element.dataset.step = step;
  }
}
