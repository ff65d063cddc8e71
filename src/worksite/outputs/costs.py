"""The sum that gives a run's cost, for its reports."""

from html import escape
from typing import Any

from worksite.outputs.markup import table
from worksite.scoring.summary import tidy
from worksite.site.costs import Cost, by_kind, cost_per_m3
from worksite.units import SECONDS_PER_HOUR


def cost_report(costs: tuple[Cost, ...]) -> dict[str, Any]:
    def line(cost: Cost) -> dict[str, Any]:
        seconds, fuel, volume = cost.effort
        figures = {"time_s": seconds, **cost.own_rates.model_dump(), "time_cost": cost.of_time, "fuel_l": fuel}
        figures |= {"fuel_cost": cost.of_fuel, "volume_m3": volume, "cost_per_m3": cost.per_m3}
        return {"kind": cost.kind, "earlier": cost.is_earlier, **{name: tidy(k) for name, k in figures.items()}}

    rates = costs[0].rates
    return {"currency": rates.currency, "fuel_price": rates.fuel_price, "machines": list(map(line, costs))}


def cost_section(costs: tuple[Cost, ...]) -> list[str]:
    rates = costs[0].rates

    def shown(amount: float | None, unit: str = rates.currency, decimals: int = 2) -> str:
        return "–" if amount is None else f"{amount:,.{decimals}f} {unit}"

    def column(cost: Cost) -> dict[str, str]:
        return {
            "Work": shown(cost.effort.seconds / SECONDS_PER_HOUR, "h", 3),
            "÷ utilisation": f"{cost.own_rates.utilisation:.0%}",
            "× hourly rate": shown(cost.own_rates.hourly_rate),
            "= machine and operator": shown(cost.of_time),
            "Fuel": shown(cost.effort.fuel, "l"),
            f"× {shown(rates.fuel_price)} a litre": shown(cost.of_fuel),
            "Together": shown(cost.total),
            "÷ volume": shown(cost.effort.volume, "m³"),
            "= for each m³": shown(cost.per_m3),
        }

    columns = list(map(column, costs))
    header = ["", *(cost.kind.capitalize() + ", in earlier runs" * cost.is_earlier for cost in costs)]
    rows = ([(name, ""), *((each[name], "") for each in columns)] for name in columns[0])
    parts = " + ".join(shown(cost.per_m3) for cost in by_kind(costs))
    whole = f"{f'{parts} = ' * (len(by_kind(costs)) > 1)}{shown(cost_per_m3(costs))} for each m³."
    return ["<h2>Cost</h2>", table(header, rows), f"<p><b>{escape(whole)}</b></p>"]
