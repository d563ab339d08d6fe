"""Drawn videos of a belt. Each carton carries its number as the blue of its label."""

import cv2
import numpy as np

WIDTH, HEIGHT = 320, 240


def _carton(number, length):
    carton = np.full((150, length, 3), (90, 140, 185), np.uint8)
    left = length // 2 - 40
    carton[35:115, left : left + 80] = (20 * number, 235, 235)
    for line in range(3):
        cv2.putText(carton, "LOT 4711", (left + 3, 55 + 22 * line), 0, 0.5, (0, 0, 0), 1)
    return carton


def belt_video(travel, cartons=1, length=130, gap=260, light=None, sharp_at=None):
    """A frame for each distance that the belt has travelled. At 0 it is empty."""
    noise = np.random.default_rng(0).integers(-4, 5, (7, HEIGHT, WIDTH, 3))
    for index, distance in enumerate(travel):
        frame = np.full((HEIGHT, WIDTH, 3), 60, np.uint8)
        frame[:, (np.arange(WIDTH) - distance) % 70 < 5] = 110  # Cleats.
        for number in range(cartons):
            left = distance - length - number * (length + gap)
            start, end = max(left, 0), min(left + length, WIDTH)
            if start < end:
                frame[45:195, start:end] = _carton(number, length)[:, start - left : end - left]
        if sharp_at is not None and distance not in sharp_at:
            frame = cv2.blur(frame, (5, 1))
        lit = frame * np.float32(light(index) if light else 1)
        yield np.clip(lit + noise[index % 7], 0, 255).astype(np.uint8)


def whole_labels(frame):
    """The numbers of the cartons whose label is wholly in the frame."""
    blue, green = frame[82:86, :, 0].mean(axis=0), frame[82:86, :, 1].mean(axis=0)
    numbers = np.round(blue[green > 190] / 20).astype(int)
    return [int(n) for n in np.unique(numbers) if (numbers == n).sum() > 70]
