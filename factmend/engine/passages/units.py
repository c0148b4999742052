"""Common units of measure, by their spellings."""

from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    """Within one `system` a conversion is exact. Between two it is rounded."""

    measures: str
    system: str = ""
    size: Fraction = Fraction(1)
    zero: Fraction = Fraction(0)


# Each has its signs, which may also stand before a figure, and its words.
_CURRENCIES = {
    "dollars": ("$ us$ usd", "dollar us_dollar"),
    "euros": ("€ eur", "euro"),
    "sterling": ("£ gbp", "pounds_sterling"),
    "yen": ("¥ jpy", "yen"),
    "cad": ("cad c$ ca$", "canadian_dollar"),
    "aud": ("aud a$ au$", "australian_dollar"),
    "nzd": ("nzd nz$", "new_zealand_dollar"),
    "chf": ("chf", "swiss_franc"),
    "cny": ("cny rmb", "yuan"),
    "inr": ("₹ inr", "indian_rupee"),
} | {code: (code, "") for code in ("brl", "dkk", "hkd", "mxn", "nok", "pln", "sek", "sgd")}
CURRENCY_SIGNS = [sign for signs, _ in _CURRENCIES.values() for sign in signs.split()]
# Each unit is its size and its spellings, which may also take an "s" if they are words.
_TABLE: dict[tuple[str, str], str] = {
    ("length", "metric"): """0.001 mm millimetre, 0.01 cm centimetre, 1 m metre,
        1000 km kilometre""",
    ("length", "imperial"): """0.0254 inch inches, 0.3048 ft foot feet, 0.9144 yd yard,
        1609.344 mi mile""",
    ("length", "nautical"): "1852 nmi nautical_mile",
    ("area", "metric"): """1 m2 sq_m square_metre, 10000 ha hectare,
        1000000 km2 sq_km square_kilometre""",
    ("area", "imperial"): """0.09290304 sq_ft square_foot square_feet, 4046.8564224 acre,
        2589988.110336 mi2 sq_mi square_mile""",
    ("volume", "metric"): "0.001 ml cc millilitre, 1 l litre, 1000 m3 cubic_metre",
    ("volume", "imperial"): "3.785411784 gal gallon",
    ("mass", "metric"): "0.001 mg milligram, 1 g gram, 1000 kg kilo kilogram, 1000000 t tonne",
    ("mass", "imperial"): "28.349523125 oz ounce, 453.59237 lb lbs pound",
    ("speed", "metric"): """1 km/h kph kilometres_per_hour kilometres_an_hour,
        3.6 m/s metres_per_second""",
    ("speed", "imperial"): "1.609344 mph miles_per_hour miles_an_hour",
    ("speed", "nautical"): "1.852 kn knot",
    ("time", "clock"): """1 sec second, 60 min minute, 3600 h hr hrs hour, 86400 day,
        604800 week, 1209600 fortnight""",
    ("time", "calendar"): "2629800 month, 31557600 yr yrs year, 315576000 decade",
    ("power", "metric"): "1 w watt, 1000 kw kilowatt, 1000000 mw megawatt, 1000000000 gw gigawatt",
    ("power", "imperial"): "745.7 hp horsepower",
    ("share", ""): "1 % percent per_cent",
} | {(name, ""): f"1 {signs} {words}" for name, (signs, words) in _CURRENCIES.items()}
_CELSIUS = Unit("temperature", "metric")
_FAHRENHEIT = Unit("temperature", "imperial", Fraction(5, 9), Fraction(32))


def _spellings(name: str) -> set[str]:
    name = name.replace("_", " ")
    names = {name, name.replace("metre", "meter").replace("litre", "liter")}
    return names | {one + "s" for one in names if len(one) > 2 or one == "km"}


UNITS = {
    spelling: Unit(*kind, Fraction(size))
    for kind, units in _TABLE.items()
    for size, *names in map(str.split, units.split(","))
    for name in names
    for spelling in _spellings(name)
}
for _name, _unit in (("celsius", _CELSIUS), ("fahrenheit", _FAHRENHEIT)):
    _ways = (f"°{_name[0]}", f"° {_name[0]}", _name, f"degrees {_name}", f"degrees {_name[0]}")
    UNITS |= dict.fromkeys(_ways, _unit)
