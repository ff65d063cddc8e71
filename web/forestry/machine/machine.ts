/** One machine on show. A built-in one gets bodywork, and any other is drawn by its own parts. */

import * as THREE from "three";
import { Solids } from "../../core/solids.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import type { Part, Thing } from "../../core/wire.ts";
import type { Bunk, MachineScene, Role, Status } from "../types.ts";
import * as cabin from "./cabin.ts";
import { ram } from "./crane.ts";
import { forwarder } from "./forwarder.ts";
import { HARVESTER } from "./harvester.ts";
import { PILLAR } from "./interior.ts";
import { type Bodywork, joined } from "./kit.ts";
import { Lean } from "./lean.ts";
import type { Build, Model } from "./model.ts";
import { Monitor } from "./monitor.ts";
import { Sawdust } from "./sawdust.ts";
import { Seat } from "./seat.ts";

const IN_THE_WAY = ["pillar", "boom"];
const GHOST = 0.22, FADING = 6; // opacity, and 1/s
const PAINTWORK = { roughness: 0.42, envMapIntensity: 0.35 };
const GLASS = { color: 0x16262c, roughness: 0.05, envMapIntensity: 2.5, transparent: true, opacity: 0.55 };
const EYE_FROM_PIVOT = [-1.2, 0.45, 0.5] as const; // m from the boom's, in a machine of unknown shape
const EYE_BEFORE_PILLAR = [1.7, 0, -0.4] as const; // the same, in a forwarder
const BOOM_LENGTH = 4; // m that can hide the head
const BESIDE_POST = 0.25; // rad
const FORWARDERS_POSTS = [0.75, 1.03, 2.18]; // rad to either side, from its seat
const BLOCKING = { harvester: 0.6, forwarder: 1.5 }; // m from the line of sight

export class Machine implements Scenery {
  readonly sawdust: Sawdust;
  readonly seat = new Seat();
  private readonly model?: Model;
  private readonly links = new Map<string, Actor>();
  private readonly meshes = new Map<Actor, THREE.Mesh>();
  private readonly solids: Solids;
  /** The pillar and the headboard of a forwarder that is drawn by its parts. */
  private readonly screens: Solids;
  private readonly screen = new THREE.MeshStandardMaterial({ transparent: true });
  private readonly paint: THREE.MeshStandardMaterial;
  /** For what can come between the driver and the head. */
  private readonly fading: THREE.MeshStandardMaterial;
  /** Two eyes see round a window's post, and one camera does not. So posts before the work are faint. */
  private readonly posts: THREE.MeshStandardMaterial;
  /** The bars of a headboard. */
  private readonly grille: THREE.MeshStandardMaterial;
  private readonly glass: THREE.MeshStandardMaterial;
  private readonly rams: THREE.Mesh[][];
  private readonly lean = new Lean();
  private monitor?: Monitor;
  private chair?: THREE.Mesh;

  constructor(
    private readonly view: View,
    private readonly scene: MachineScene,
    readonly index: number,
    envMap: THREE.Texture | null,
  ) {
    if (scene.built_in) this.model = scene.bunk ? forwarder(scene.bunk) : HARVESTER;
    this.sawdust = new Sawdust(view.scene);
    this.paint = new THREE.MeshStandardMaterial({ vertexColors: true, envMap, ...PAINTWORK });
    this.fading = Object.assign(this.paint.clone(), { transparent: true });
    [this.posts, this.grille] = [this.fading.clone(), this.fading.clone()];
    this.glass = new THREE.MeshStandardMaterial({ envMap, ...GLASS });
    this.solids = new Solids((thing) => thing.parts?.filter((part) => !this.isScreen(thing, part)));
    this.screens = new Solids((thing) => thing.parts?.filter((part) => this.isScreen(thing, part)), () => this.screen);
    view.scene.add(this.solids.group, this.screens.group);
    this.rams = (this.model?.rams ?? []).map((each) =>
      ram(each).map((part) => this.mesh(part, each.barrel[0] === "pillar" ? this.fading : this.paint))
    );
  }

  get name(): string {
    return this.scene.name ?? "harvester";
  }

  /** False while a frame's things are still being added, until its head has been. */
  get isOnShow(): boolean {
    return this.links.has(this.scene.roles.head);
  }

  get reach(): number {
    return this.scene.reach;
  }

  /** Only a forwarder has one. */
  get bunk(): Bunk | undefined {
    return this.scene.bunk;
  }

  /** The heading of the end that its driver faces. */
  get facing(): number {
    return this.seat.facesBunk ? this.link("rear").heading + Math.PI : this.link("front").heading;
  }

  /** Its own part of a frame's status. */
  statusIn(status: Status): Status {
    return this.index ? status.others![this.index - 1] : status;
  }

  /** From its head. */
  distanceTo(place: THREE.Vector3): number {
    return this.link("head").position.distanceTo(place);
  }

  link(role: Role): Actor {
    return this.links.get(this.scene.roles[role])!;
  }

  linkNamed(name: string): Actor {
    return this.links.get(name)!;
  }

  /** Where a harvester's saw cuts. */
  saw(): THREE.Vector3 | undefined {
    const { saw } = this.scene;
    return saw && this.link("head").point(saw[0], 0, saw[1]);
  }

  /** Where the driver's eyes are. */
  eye(): THREE.Vector3 {
    const front = this.link("front");
    if (this.model) return front.point(this.model.eye[0], this.bunk ? 0 : this.lean.aside, this.model.eye[2]);
    const [x, y, z] = this.bunk ? EYE_BEFORE_PILLAR : EYE_FROM_PIVOT;
    return front.point(x, y, z).sub(front.position).add(this.link("boom").position);
  }

  add(actor: Actor): void {
    const { name, parts } = actor.thing, build = this.bodywork(name);
    if (!parts) return;
    this.links.set(name!, actor);
    if (!build) return [this.solids, this.screens].forEach((each) => each.add(actor));
    const mesh = this.mesh(
      build(name!.includes("right") ? -1 : 1, parts),
      IN_THE_WAY.includes(name!) ? this.fading : this.paint,
    );
    const { bars, inCab, eye, seatTurns } = this.model!;
    if (bars[name!]) mesh.add(new THREE.Mesh(joined(bars[name!]()), name === "front_frame" ? this.posts : this.grille));
    if (name === "front_frame") {
      mesh.add(new THREE.Mesh(joined(inCab(cabin.windows())), this.glass));
      mesh.add((this.monitor = new Monitor(inCab)).mesh);
      this.chair = new THREE.Mesh(joined(cabin.seat(seatTurns)), this.paint);
      mesh.add(this.chair.translateX(eye[0]).translateY(eye[1]).translateZ(eye[2]));
    }
    this.meshes.set(actor, mesh);
    this.move(actor);
  }

  move(actor: Actor): void {
    const mesh = this.meshes.get(actor);
    mesh?.position.copy(actor.position);
    mesh?.quaternion.copy(actor.rotation);
    this.solids.move(actor);
    this.screens.move(actor);
  }

  remove(actor: Actor): void {
    this.meshes.get(actor)?.removeFromParent().geometry.dispose();
    this.meshes.delete(actor);
    this.solids.remove(actor);
    this.screens.remove(actor);
  }

  update(status: Status, seconds: number, fromCab: boolean): void {
    if (this.bunk) this.seat.update(status, this.bearingOfHead(), seconds);
    else this.lean.update(this.slew(), seconds);
    if (fromCab && this.monitor) {
      const opacity = this.monitor.hides(this.link("head").position, this.eye()) ? GHOST : 1;
      this.monitor.opacity = THREE.MathUtils.damp(this.monitor.opacity, opacity, FADING, seconds);
      this.monitor.update(status);
    }
    if (this.chair) this.chair.rotation.z = this.seat.angle;
    this.rams.forEach(([tube, rod], k) => {
      const { barrel, piston } = this.model!.rams[k];
      const [from, to] = [barrel, piston].map(([name, at]) => this.linkNamed(name).point(...at));
      for (const mesh of [tube, rod]) {
        mesh.position.copy(from);
        mesh.lookAt(to);
      }
      rod.scale.z = from.distanceTo(to);
    });
    this.screen.opacity = this.grille.opacity = fromCab ? GHOST : 1;
    const posts = fromCab && this.postHidesHead() ? GHOST : 1;
    this.posts.opacity = THREE.MathUtils.damp(this.posts.opacity, posts, FADING, seconds);
    const opacity = fromCab && this.craneHidesHead() ? GHOST : 1;
    this.fading.opacity = THREE.MathUtils.damp(this.fading.opacity, opacity, FADING, seconds);
  }

  /** rad to the left. */
  private slew(): number {
    const turn = this.link("pillar").heading - this.link("front").heading;
    return Math.atan2(Math.sin(turn), Math.cos(turn));
  }

  /** rad from straight ahead, as the driver sees it. */
  private bearingOfHead(): number {
    const sight = this.link("head").position.clone().sub(this.eye());
    sight.applyQuaternion(this.link("front").rotation.clone().invert());
    return Math.atan2(sight.y, sight.x);
  }

  private postHidesHead(): boolean {
    const bearing = this.bearingOfHead(), [x, y] = PILLAR;
    if (this.bunk) {
      return this.seat.facesBunk && FORWARDERS_POSTS.some((post) => Math.abs(Math.abs(bearing) - post) < BESIDE_POST);
    }
    const pillar = Math.atan2(Math.sign(bearing) * y - this.lean.aside, x - (this.model?.eye[0] ?? 0));
    return Math.abs(bearing) > Math.abs(pillar) - BESIDE_POST;
  }

  private craneHidesHead(): boolean {
    const eye = this.eye(), sight = new THREE.Ray(eye, this.link("head").position.clone().sub(eye).normalize());
    const pivot = this.link("boom").position;
    const ends = [this.link("pillar").position, this.link("boom").point(BOOM_LENGTH, 0, 0)];
    const blocking = this.bunk ? BLOCKING.forwarder : BLOCKING.harvester;
    return ends.some((end) => sight.distanceSqToSegment(pivot, end) < blocking ** 2);
  }

  private isScreen({ name }: Thing, { shape }: Part): boolean {
    return !!this.bunk && (name === this.scene.roles.pillar || (name === this.bunk.link && shape === "box"));
  }

  private bodywork(name = ""): Build | undefined {
    return this.model?.bodywork.find(([pattern]) => pattern.test(name))?.[1];
  }

  private mesh(bodywork: Bodywork, material: THREE.Material): THREE.Mesh {
    const mesh = Object.assign(new THREE.Mesh(joined(bodywork), material), { castShadow: true, receiveShadow: true });
    this.view.scene.add(mesh);
    return mesh;
  }
}
