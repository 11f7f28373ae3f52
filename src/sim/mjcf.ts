import {
  FINGER_MASS_KG,
  FINGERTIP_METRES,
  LINKS,
  type Link,
  MAX_OPENING_METRES,
  PALM_MASS_KG,
  TOOL_OFFSET_METRES,
} from "./arm.js";
import { FIXED, fixtureXml, grey, HANDLE_GEOM, list } from "./fixture-xml.js";
import { BIN_NAME, type Fixture } from "./fixtures.js";
import { CARD_METRES, CUBE_MASS_KG, CUBE_METRES, type Cube } from "./scenes.js";

export const STEP_SECONDS = 0.002;
/** Each servo's damping over its stiffness. */
export const SERVO_LAG_SECONDS = 0.02;
export const PAD_FRICTION = 1;
export const FINGERS = ["left", "right"] as const;

const GRIP_NEWTONS = 20;
const FINGER_METRES_PER_SECOND = 0.1;

/** MuJoCo's collision masks. The links have no contact: keeping them clear is the guard's job, and is scored. */
const HAND = 'contype="2" conaffinity="1"';
const LOOSE = 'contype="4" conaffinity="7"';

function finger(name: string, side: number): string {
  const half = 0.0325;
  return `<body name="${name}" gravcomp="1">
    <inertial pos="0 0 -0.02" mass="${FINGER_MASS_KG}" diaginertia="2e-5 2e-5 1e-5"/>
    <joint name="${name}" type="slide" axis="0 ${side} 0" range="0 ${MAX_OPENING_METRES / 2}" armature="1"
      damping="${GRIP_NEWTONS / FINGER_METRES_PER_SECOND}" solreflimit="0.005 1"/>
    <geom name="${name}" pos="0 ${side * 0.005} ${FINGERTIP_METRES - half}" size="0.009 0.005 ${half}" ${HAND}
      priority="1" condim="3" friction="${PAD_FRICTION}" solref="0.005 1" solimp="0.97 0.995 0.001" ${grey(0.27, 0.15)}/>
  </body>`;
}

/** The hand's frame is the tool's. */
function hand(): string {
  return `<body name="hand" pos="0 0 ${TOOL_OFFSET_METRES}" gravcomp="1">
    <inertial pos="0 0 -0.08" mass="${PALM_MASS_KG}" diaginertia="0.001 0.0004 0.001"/>
    <site name="tool"/>
    <geom pos="0 0 -0.0825" size="0.018 0.054 0.0275" ${HAND} ${grey(0.86, 0.1)}/>
    <geom pos="0.042 0 -0.1" size="0.024 0.012 0.008" ${grey(0.2, 0.1)}/>
    ${finger("left", 1)}${finger("right", -1)}
  </body>`;
}

function link(inner: string, { joint, axis, massKg, lengthMetres, radiusMetres, ...rest }: Link): string {
  const roll = (massKg * radiusMetres ** 2) / 2;
  const pitch = roll / 2 + (massKg * lengthMetres ** 2) / 12;
  const hub = radiusMetres * 1.15;
  return `<body pos="0 0 ${rest.offsetMetres}" gravcomp="1">
    <inertial pos="0 0 ${lengthMetres / 2}" mass="${massKg}" diaginertia="${pitch} ${pitch} ${roll}"/>
    <joint name="${joint}" axis="${list(axis)}" range="${-rest.limitRadians} ${rest.limitRadians}" armature="0.1"
      actuatorgravcomp="true" actuatorfrcrange="${-rest.effortNewtonMetres} ${rest.effortNewtonMetres}"/>
    <geom type="cylinder" fromto="0 0 0 0 0 ${lengthMetres}" size="${radiusMetres}" ${grey(0.9, 0.08)}/>
    ${axis[1] ? `<geom type="cylinder" fromto="0 ${-hub} 0 0 ${hub} 0" size="${hub}" ${grey(0.4, 0.08)}/>` : ""}
    ${inner}
  </body>`;
}

function cube({ name, position, yaw, rgb, thin }: Cube): string {
  const half = CUBE_METRES / 2;
  const stuff = `mass="${thin ? CUBE_MASS_KG / 2 : CUBE_MASS_KG}" ${LOOSE} rgba="${list(rgb)} 0.5"`;
  const foot = `<geom pos="0 0 ${CARD_METRES - half}" size="${half} ${half} ${CARD_METRES}" ${stuff}/>`;
  return `<body name="${name}" pos="${list(position)}" euler="0 0 ${yaw}"><freejoint/>
    <geom name="${name}" size="${half} ${thin ? CARD_METRES / 2 : half} ${half}" ${stuff}/>${thin ? foot : ""}
  </body>`;
}

const servo = ({ joint, stiffness }: Link): string =>
  `<position joint="${joint}" kp="${stiffness}" kv="${stiffness * SERVO_LAG_SECONDS}"/>`;

const touch = (name: string): string =>
  FINGERS.map((side) => `<contact geom1="${side}" geom2="${name}" data="found"/>`).join("");

/**
 * The cell as a MuJoCo model. A high `impratio` stops a held cube from creeping down the soft contacts, and cubes at
 * rest sleep until they are touched, which saves most of the solver's work.
 */
export function cellXml(cubes: readonly Cube[], fixture: Fixture = { name: BIN_NAME }): string {
  const { still, moving } = fixtureXml(fixture);
  const touched = [...cubes.map(({ name }) => name), ...(moving ? [HANDLE_GEOM] : [])];
  return `<mujoco>
  <compiler angle="radian"/>
  <size memory="2M"/>
  <option timestep="${STEP_SECONDS}" integrator="implicitfast" cone="elliptic" impratio="50" tolerance="1e-6">
    <flag sleep="enable"/>
  </option>
  <default><geom type="box" contype="0" conaffinity="0" friction="0.7" solref="0.008 1"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1" ${FIXED}/>
    <geom type="cylinder" fromto="0 0 0 0 0 0.15" size="0.075" ${grey(0.4, 0.08)}/>
    ${still}
    <geom pos="0.3 0 -0.02" size="1 1 0.02" ${grey(0.76, 0.4)}/>
    ${LINKS.reduceRight(link, hand())}
    ${cubes.map(cube).join("")}${moving}
  </worldbody>
  <equality><joint joint1="left" joint2="right" solref="0.005 1" solimp="0.97 0.995 0.001"/></equality>
  <actuator>
    ${LINKS.map(servo).join("")}
    ${FINGERS.map((side) => `<position joint="${side}" kp="20000" forcerange="${-GRIP_NEWTONS} ${GRIP_NEWTONS}"/>`).join("")}
  </actuator>
  <sensor><force site="tool"/>${touched.map(touch).join("")}</sensor>
</mujoco>`;
}
