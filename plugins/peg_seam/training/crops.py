"""Cuts labelled, geometrically augmented crops from a dataset's frames."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from peg_sdk import Array, Image, norm
from peg_sdk.records import Sample
from peg_sdk.records.coverage import coverage
from peg_seam.inputs import HINT_STRIDE, OPENING, PEG, Planes, hint_planes, turned, upright_turn

SIDE = 128
UNSTATED_SHARE, CHAMFER_ERROR = 0.15, 0.0002
"""How often a cell is taken to leave a chamfer out, and how far it may misstate one, in metres."""
_OFFSETS = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype(np.float32) - SIDE // 2


class Crop(NamedTuple):
    """An image from 0 to 1, each pixel's share of each channel, and the hints."""

    image: Planes
    masks: Planes
    hints: Planes


class DecodedFrame:
    """One sample, decoded once for many crops."""

    def __init__(self, sample: Sample) -> None:
        self._image = sample.image()
        regions = sample.opening_px, sample.peg_px, sample.throat_px
        self._masks = cv2.merge([_mask(region, self._image) for region in regions])
        self._upright = turned(upright_turn(sample.tip_in_camera, sample.intrinsics))
        self._tip_px = sample.intrinsics.project(sample.tip_in_camera.position)
        self._chamfer = sample.hole_chamfer
        self._px_per_m = sample.intrinsics.fx / norm(sample.hole_in_camera.position)
        self._rim_px = shapely.get_coordinates(shapely.segmentize(sample.opening_px, 8))

    def crop(self, rng: np.random.Generator) -> Crop:
        """Draw a crop, most often on the opening or the peg's tip."""
        source, shrink = self._source_pixels(rng)
        # The nearest pixel stands in for a sensor or renderer that aliases.
        interpolation = cv2.INTER_NEAREST if rng.random() < 0.1 else cv2.INTER_LINEAR
        image, masks = (
            cv2.remap(planes, source, None, how, borderMode=cv2.BORDER_REPLICATE)
            * np.float32(1 / 255)
            for planes, how in ((self._image, interpolation), (self._masks, cv2.INTER_LINEAR))
        )
        chamfer_px = self._stated_chamfer(rng) * self._px_per_m / shrink
        return Crop(image, masks, hint_planes(_expected(masks, rng), chamfer_px))

    def _stated_chamfer(self, rng: np.random.Generator) -> float:
        is_stated = rng.random() > (UNSTATED_SHARE if self._chamfer else 0.5)
        return is_stated * max(0.0, self._chamfer + CHAMFER_ERROR * rng.uniform(-1, 1))

    def _source_pixels(self, rng: np.random.Generator) -> tuple[Planes, float]:
        """Return where in the frame each pixel of the crop comes from, and how far apart."""
        linear = self._upright.T @ np.diag((rng.choice((-1, 1)), 1))
        offsets = _OFFSETS
        if rng.random() < 0.7:
            stretch = np.diag(np.exp(rng.uniform(-0.4, 0.45) + rng.normal(0, 0.12, 2)))
            linear = linear @ turned(rng.normal(0, 0.25)) @ stretch @ turned(rng.normal(0, 0.25))
            for _ in range(rng.integers(4)):
                offsets = _creased(offsets, rng)
        affine = np.column_stack((linear, self._centre(rng).round()))
        return cast(Planes, cv2.transform(offsets, affine)), math.sqrt(abs(np.linalg.det(linear)))

    def _centre(self, rng: np.random.Generator) -> Array:
        height, width = self._image.shape[:2]
        choice = rng.random()
        if choice < 0.65 and len(self._rim_px):
            centre = (self._rim_px[rng.integers(len(self._rim_px))] + self._rim_px.mean(0)) / 2
            centre += rng.normal(0, 14, 2)
        elif choice < 0.9:
            centre = self._tip_px + rng.normal(0, 25, 2)
        else:
            centre = rng.uniform(0, (width, height))
        return cast(Array, np.clip(centre, 0, (width, height)))


def _mask(region: BaseGeometry, image: Image) -> Image:
    """Return each pixel's share of `region` out of 255, working within its bounds alone."""
    mask = np.zeros(image.shape[:2], np.uint8)
    if not region.is_empty:
        left, top, right, bottom = np.rint(region.bounds).clip(0).astype(int).tolist()
        if (box := mask[top : bottom + 1, left : right + 1]).size:
            shares = coverage(region, box.shape[::-1], np.array(((1, 0, -left), (0, 1, -top))))
            box[:] = cv2.convertScaleAbs(shares, alpha=255)
    return mask


def _creased(offsets: Planes, rng: np.random.Generator) -> Planes:
    """Fold the plane along a random line, which puts corners of both kinds into any edge."""
    across, along = turned(rng.uniform(0, math.tau))
    distance = np.abs(cv2.transform(offsets, np.array([[*across, rng.normal(0, 25)]])))
    shear = along * rng.uniform(-0.45, 0.45)
    return offsets + cast(Planes, cv2.merge([distance * float(part) for part in shear]))


def _expected(masks: Planes, rng: np.random.Generator) -> Planes:
    """Return the masks as a locator would expect them: misplaced, misshapen, missing or false."""
    side = SIDE // HINT_STRIDE
    small = cv2.resize(masks, (side, side), interpolation=cv2.INTER_AREA)
    hints = np.zeros((side, side, 2), np.float32)
    middle = np.full(2, (side - 1) / 2)
    for channel in (OPENING, PEG):
        error = 2.0 if rng.random() < 0.25 else 0.8
        linear = np.eye(2) + rng.normal(0, 0.04, (2, 2))
        affine = np.column_stack((linear, middle - linear @ middle + rng.normal(0, error, 2)))
        hints[..., channel] = cv2.warpAffine(
            small[..., channel], affine, (side, side), borderMode=cv2.BORDER_REPLICATE
        )
    chance = rng.random()
    if chance < 0.35:
        hints[..., OPENING] = 0
    # False hints teach the network to answer from the image.
    if chance < 0.05 or (small[..., OPENING].max() == 0 and rng.random() < 0.6):
        false = np.zeros((side, side), np.float32)
        corners = rng.uniform(4, side - 4, 2) + rng.normal(0, 6, (5, 2))
        cv2.fillConvexPoly(false, cv2.convexHull(corners.astype(np.int32)), (1,))
        hints[..., OPENING] = false * (1 - hints[..., PEG])
    return hints
