/** One harvester on show. The built-in one gets bodywork, and any other is drawn by its own parts. */

import * as THREE from "three";
import { Solids } from "../../core/solids.ts";
import type { Actor, Scenery } from "../../core/stage.ts";
import type { View } from "../../core/view.ts";
import type { MachineScene, Role, Status } from "../types.ts";
import * as cabin from "./cabin.ts";
import * as carrier from "./carrier.ts";
import * as crane from "./crane.ts";
import * as head from "./head.ts";
import { type Bodywork, joined } from "./kit.ts";
import { Sawdust } from "./sawdust.ts";

const BODYWORK: [RegExp, (side: number) => Bodywork][] = [
  [/^rear_frame$/, carrier.rearFrame],
  [/^oscillation$/, carrier.middleJoint],
  [/^front_frame$/, carrier.frontFrame],
  [/_bogie$/, carrier.bogie],
  [/_wheel_/, carrier.wheel],
  [/^crane_base$/, crane.craneBase],
  [/^pillar$/, crane.pillar],
  [/^boom$/, crane.boom],
  [/^outer_boom$/, crane.outerBoom],
  [/^telescope$/, crane.telescope],
  [/^swing_link$/, crane.swingLink],
  [/^rotator_housing$/, crane.rotator],
  [/^tilt_frame$/, head.tiltFrame],
  [/^head$/, head.headFrame],
  [/_knife$/, head.knife],
  [/_roller_arm$/, head.rollerArm],
  [/_roller$/, head.roller],
  [/^saw_bar$/, head.sawBar],
];
const IN_THE_WAY = ["pillar", "boom"];
const GHOST = 0.3, FADING = 6; // opacity, and 1/s
const PAINTWORK = { roughness: 0.42, envMapIntensity: 0.35 };
const GLASS = { color: 0x16262c, roughness: 0.05, envMapIntensity: 2.5, transparent: true, opacity: 0.55 };
const EYE_FROM_PIVOT = [-1.2, 0.45, 0.5] as const; // m from the boom's, in a machine of unknown shape
const BOOM_LENGTH = 4; // m that can hide the head
const BLOCKING = 0.5; // m from the line of sight

export class Harvester implements Scenery {
  readonly sawdust: Sawdust;
  private readonly links = new Map<string, Actor>();
  private readonly meshes = new Map<Actor, THREE.Mesh>();
  private readonly solids: Solids;
  private readonly paint: THREE.MeshStandardMaterial;
  /** For what can come between the driver and the head. */
  private readonly fading: THREE.MeshStandardMaterial;
  /** Two eyes see round a window's post, and one camera does not. So from the seat, posts are faint. */
  private readonly posts: THREE.MeshStandardMaterial;
  private readonly glass: THREE.MeshStandardMaterial;
  private readonly rams: THREE.Mesh[][];

  constructor(
    private readonly view: View,
    private readonly scene: MachineScene,
    readonly index: number,
    envMap: THREE.Texture | null,
  ) {
    this.sawdust = new Sawdust(view.scene);
    this.paint = new THREE.MeshStandardMaterial({ vertexColors: true, envMap, ...PAINTWORK });
    this.fading = Object.assign(this.paint.clone(), { transparent: true });
    this.posts = this.fading.clone();
    this.glass = new THREE.MeshStandardMaterial({ envMap, ...GLASS });
    this.solids = new Solids((thing) => this.bodywork(thing.name) ? undefined : thing.parts);
    view.scene.add(this.solids.group);
    this.rams = (scene.built_in ? crane.RAMS : []).map((ram) =>
      crane.ram(ram).map((part) => this.mesh(part, ram.barrel[0] === "pillar" ? this.fading : this.paint))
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

  /** Where the driver's eyes are. */
  eye(): THREE.Vector3 {
    const front = this.link("front");
    if (this.scene.built_in) return front.point(...cabin.EYE);
    return front.point(...EYE_FROM_PIVOT).sub(front.position).add(this.link("boom").position);
  }

  add(actor: Actor): void {
    const { name, parts } = actor.thing, build = this.bodywork(name);
    if (!parts) return;
    this.links.set(name!, actor);
    if (!build) return this.solids.add(actor);
    const mesh = this.mesh(
      build(name!.includes("right") ? -1 : 1),
      IN_THE_WAY.includes(name!) ? this.fading : this.paint,
    );
    if (name === "front_frame") {
      mesh.add(new THREE.Mesh(joined(cabin.windows()), this.glass), new THREE.Mesh(joined(cabin.posts()), this.posts));
    }
    this.meshes.set(actor, mesh);
    this.move(actor);
  }

  move(actor: Actor): void {
    const mesh = this.meshes.get(actor);
    mesh?.position.copy(actor.position);
    mesh?.quaternion.copy(actor.rotation);
    this.solids.move(actor);
  }

  remove(actor: Actor): void {
    this.meshes.get(actor)?.removeFromParent().geometry.dispose();
    this.meshes.delete(actor);
    this.solids.remove(actor);
  }

  update(seconds: number, fromCab: boolean): void {
    this.rams.forEach(([tube, rod], k) => {
      const [from, to] = [crane.RAMS[k].barrel, crane.RAMS[k].piston].map(([name, at]) =>
        this.links.get(name)!.point(...at)
      );
      for (const mesh of [tube, rod]) {
        mesh.position.copy(from);
        mesh.lookAt(to);
      }
      rod.scale.z = from.distanceTo(to);
    });
    this.posts.opacity = fromCab ? GHOST : 1;
    const opacity = fromCab && this.craneHidesHead() ? GHOST : 1;
    this.fading.opacity = THREE.MathUtils.damp(this.fading.opacity, opacity, FADING, seconds);
  }

  private craneHidesHead(): boolean {
    const eye = this.eye(), sight = new THREE.Ray(eye, this.link("head").position.clone().sub(eye).normalize());
    const pivot = this.link("boom").position;
    const ends = [this.link("pillar").position, this.link("boom").point(BOOM_LENGTH, 0, 0)];
    return ends.some((end) => sight.distanceSqToSegment(pivot, end) < BLOCKING ** 2);
  }

  private bodywork(name = ""): ((side: number) => Bodywork) | undefined {
    return this.scene.built_in ? BODYWORK.find(([pattern]) => pattern.test(name))?.[1] : undefined;
  }

  private mesh(bodywork: Bodywork, material: THREE.Material): THREE.Mesh {
    const mesh = Object.assign(new THREE.Mesh(joined(bodywork), material), { castShadow: true, receiveShadow: true });
    this.view.scene.add(mesh);
    return mesh;
  }
}
