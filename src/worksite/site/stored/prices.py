"""The price list, so that a site that is resumed is bucked as it was begun."""

from dataclasses import replace
from functools import cache

import numpy as np
from pydantic import TypeAdapter

from worksite.recording.frames import Json
from worksite.site.stored.checks import require
from worksite.timber.prices import MAX_CLASSES, MAX_DIAMETER, MAX_LENGTH, MAX_PRODUCTS, PriceList, Product

_LARGEST = 1e15  # price


@cache
def _adapter() -> TypeAdapter[PriceList]:
    return TypeAdapter(PriceList)


def prices_to_json(prices: PriceList) -> Json:
    """Its fields by their names. A product's cells are rows of diameter, length, price and who may cut it."""
    bare = replace(prices, products={key: replace(product, cells={}) for key, product in prices.products.items()})
    stored = _adapter().dump_python(bare, mode="json", warnings=False)
    for key, product in prices.products.items():
        stored["products"][key]["cells"] = [[*cell, price, int(who)] for cell, (price, who) in product.cells.items()]
        stored["products"][key]["grades"] = None if product.grades is None else sorted(product.grades)
    return stored


def prices_from_json(given: Json) -> PriceList:
    require("the number of products", len(given["products"]), 0, MAX_PRODUCTS)
    products = {
        key: product | {"cells": {(mm, cm): (price, who) for mm, cm, price, who in product["cells"]}}
        for key, product in given["products"].items()
    }
    prices = _adapter().validate_python(given | {"products": products})
    for product in prices.products.values():
        _check(product)
    for group in prices.groups.values():
        require("a bark's figures", [group.bark.constant, group.bark.factor, group.bark.latitude], -_LARGEST, _LARGEST)
        require("the height of the dbh", group.dbh_height, 0, MAX_LENGTH)
    return prices


def _check(product: Product) -> None:
    for classes, most in ((product.diameters, MAX_DIAMETER), (product.lengths, MAX_LENGTH)):
        require("a product's number of classes", len(classes), 0, MAX_CLASSES)
        require("a product's class", np.diff([-1, *classes, most + 1]), 1, np.inf)
    lengths = (*product.margins.values(), *product.window, *product.grade_tolerance)
    require("a product's allowance", lengths, -MAX_LENGTH, MAX_LENGTH)
    require("a product's place of measuring", [product.top_position, product.volume_top_position], 0, MAX_LENGTH)
    require(
        "a product's limit", [product.max_length, product.max_diameter, product.min_top, product.max_butt], 0, 2**31
    )
    require("a price", [price for price, _ in product.cells.values()], -_LARGEST, _LARGEST)
