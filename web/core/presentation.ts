/** What the page gives to the part that shows one kind of scene. */

import type { PageFrame } from "./frame.ts";
import type { ServerLink } from "./link.ts";
import type { Player } from "./player.ts";
import type { Stage } from "./stage.ts";
import type { TimeBar } from "./time_bar.ts";
import type { View } from "./view.ts";

/** A live run has a link, and a replay has a player and a time bar. */
export interface Page {
  view: View;
  stage: Stage;
  frame: PageFrame;
  link: ServerLink | null;
  player: Player | null;
  timeBar: TimeBar | null;
  /** Which machine's it is, on a site with several. */
  seat: number;
}

export interface Presentation {
  /** Before each picture, once there is a frame to show. */
  update(seconds: number): void;
}
