"""The mouse as a device, and a gamepad's rumble in the cab."""

import trimesh

from browser_rig import command

PAD = """
globalThis.effects = [];
const vibrationActuator = {
  playEffect: async (kind, effect) => effects.push(effect.weakMagnitude),
  reset: async () => effects.push(0),
};
const buttons = Array.from({ length: 17 }, () => ({ value: 0 }));
const pad = { connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons, vibrationActuator };
navigator.getGamepads = () => [pad];
"""


def test_the_mouse_presses_on_a_mesh(open_tab, tmp_path):
    trimesh.creation.icosphere(3, 0.1).export(tmp_path / "ball.stl")
    with command("touch", "ball.stl", "--device", "mouse", cwd=tmp_path) as (_, url):
        tab = open_tab(url)
        tab.wait("worksite.link.driving")
        tab("drawNow()")
        tab.page.mouse.move(390, 200)
        tab.page.mouse.down()
        tab.wait("parseFloat(document.querySelector('#force').textContent) > 0.3")
        assert abs(tab("Math.hypot(...worksite.stage.status.touch.proxy)") - 0.1) < 0.001
        tab.page.mouse.up()
        tab.wait("document.querySelector('#force').textContent === '0.00 N'")


def test_the_saw_rumbles_a_gamepad_while_a_device_steers_the_tip(open_tab, tmp_path):
    with command("harvest", "--device", "simulated", cwd=tmp_path) as (_, url):
        tab = open_tab(url, PAD)
        tab.wait("worksite.stage.status.levers.lift < 0")
        tab("globalThis.sawing = setInterval(() => worksite.link.input({ levers: { saw: 1 } }), 20)")
        tab.wait("effects.some((strength) => strength > 0.3)")
        tab("clearInterval(sawing)")
        tab.wait("effects.at(-1) === 0")
