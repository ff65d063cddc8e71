"""Every score: its key in the files, and how it is shown."""

from typing import NamedTuple

Scores = dict[str, float | int | None]  # None where there is nothing to measure
TreeRow = dict[str, str | float | int | None]
TRACE_COLUMNS = ("t", "x", "y", "z", "roll", "pitch", "yaw", "head_x", "head_y", "head_z", "held_kg")
ELEMENTS = {
    "moving_s": "Moving",
    "boom_out_s": "Boom out",
    "felling_s": "Felling",
    "processing_s": "Processing",
    "other_s": "Other",
}
HAULING_ELEMENTS = {
    "driving_empty_s": "Driving empty",
    "loading_s": "Loading",
    "driving_while_loading_s": "Driving while loading",
    "driving_loaded_s": "Driving loaded",
    "unloading_s": "Unloading",
    "other_s": "Other",
}


class Score(NamedTuple):
    label: str
    unit: str = ""
    decimals: int = 0

    def show(self, value: float | None) -> str:
        return "–" if value is None else f"{value:,.{self.decimals}f}{' ' * (self.unit not in '°%')}{self.unit}"


SCORES = {
    "time_s": Score("Time", "s", 0),
    "trees": Score("Trees felled"),
    "logs": Score("Logs"),
    "volume_m3": Score("Volume", "m³", 2),
    "m3_per_hour": Score("Productivity", "m³/h", 1),
    "s_per_tree": Score("Time per tree", "s"),
    **{key: Score(label, "s", 0) for key, label in ELEMENTS.items()},
    "tip_path_m": Score("Boom-tip path", "m", 1),
    "tip_path_m_per_tree": Score("Boom-tip path per tree", "m", 1),
    "functions_at_once": Score("Crane functions at once", "", 2),
    "damaged_trees": Score("Standing trees damaged"),
    "stump_height_m": Score("Stump height", "m", 2),
    "ground_cuts": Score("Cuts into the ground"),
    "felling_error_deg": Score("Felling direction error", "°"),
    "length_error_cm": Score("Length error", "cm", 1),
    "value": Score("Value", "", 0),
    "value_optimal": Score("Optimal value", "", 0),
    "value_percent": Score("Value against the optimum", "%", 1),
    "least_tipping_margin": Score("Least tipping margin", "", 2),
    "energy_kwh": Score("Energy", "kWh", 2),
    "energy_kwh_per_m3": Score("Energy per m³", "kWh", 3),
    "fuel_l": Score("Fuel", "l", 2),
    "fuel_l_per_h": Score("Fuel per hour", "l/h", 1),
    "fuel_l_per_m3": Score("Fuel per m³", "l", 2),
    "cost_per_m3": Score("Cost per m³", "", 2),
    "rut_mean_m": Score("Mean rut depth", "m", 2),
    "rut_max_m": Score("Deepest rut", "m", 2),
    "rut_over_10cm_percent": Score("Road with ruts over 10 cm", "%", 0),
    "work_near_people_s": Score("Work with someone in the danger zone", "s", 1),
    "nearest_person_m": Score("Nearest person while working", "m", 0),
    "automatic_s": Score("Driven by the automatic operator", "s", 0),
    "wrong_trees": Score("Unmarked trees felled"),
    "trees_left": Score("Trees left to fell"),
    "stems_left": Score("Felled trees left to process"),
    "gates_left": Score("Gates left"),
    "targets_left": Score("Targets left"),
}
_HAULING = {
    "loads": Score("Loads"),
    "load_m3": Score("Mean load", "m³", 1),
    "grapple_m3": Score("Mean grapple load", "m³", 2),
    "most_logs_in_grapple": Score("Most logs loaded at once"),
    "crane_cycle_s": Score("Crane cycle", "s", 1),
    **{key: Score(label, "s", 0) for key, label in HAULING_ELEMENTS.items()},
    "standby_s": Score("Standing by for a harvester", "s", 0),
    "standby_fuel_l": Score("Fuel while standing by", "l", 2),
    "distance_m": Score("Distance driven", "m", 0),
    "dropped_logs": Score("Logs dropped or spilt"),
    "missorted_logs": Score("Logs outside their own stack"),
    "sorted_percent": Score("Volume in the right stack", "%", 1),
    "stack_unevenness_m": Score("Unevenness of the stacks' ends", "m", 2),
    "logs_left": Score("Logs not at the landing"),
    "forest_logs": Score("Logs left in the forest"),
    "bunk_logs": Score("Logs in the bunk"),
    "bunk_m3": Score("Volume in the bunk", "m³", 2),
    "overhanging_logs": Score("Logs that stick out of the bunk"),
    "load_unevenness_m": Score("Unevenness of the load's ends", "m", 2),
}
FORWARDERS_OWN = _HAULING.keys() - SCORES.keys()
HARVESTERS_OWN = {
    *("trees", "s_per_tree", "moving_s", "boom_out_s", "felling_s", "processing_s", "tip_path_m_per_tree"),
    *("stump_height_m", "ground_cuts", "felling_error_deg", "length_error_cm", "value", "value_optimal"),
    *("value_percent", "energy_kwh_per_m3", "wrong_trees", "trees_left", "stems_left"),
}
SCORES |= _HAULING
