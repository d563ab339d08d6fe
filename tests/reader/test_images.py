import io
import os
import struct
import tracemalloc
import zlib

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from edge_app.reader.images import BadImage, decode_image, image_files, load_image, loaded_ahead

GREY = np.tile(np.linspace(0, 255, 96).astype(np.uint8), (64, 1))


def saved(picture, format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def png_header_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    real = saved(PIL.Image.fromarray(GREY))
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


@pytest.mark.parametrize(
    "picture",
    [
        PIL.Image.fromarray(GREY),
        PIL.Image.fromarray(GREY).convert("RGBA"),
        PIL.Image.fromarray(GREY).convert("P"),
        PIL.Image.fromarray(GREY.astype(np.uint16) * 257),
        PIL.Image.fromarray(GREY.astype(np.uint16) * 16),
    ],
    ids=["grey", "alpha", "palette", "16 bits", "12 bits in 16"],
)
def test_every_pixel_format_gives_the_same_picture(picture):
    assert np.abs(decode_image(saved(picture)).astype(int) - GREY[..., None]).max() <= 1


def test_what_is_transparent_is_white():
    assert decode_image(saved(PIL.Image.new("RGBA", (40, 40), (0, 0, 0, 0)))).min() == 255


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_picture_of_many_bands_is_what_pillow_shows_on_white(format, mode, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    noise = np.random.default_rng(0).integers(256, size=(301, 167, 4), dtype=np.uint8)
    data = saved(PIL.Image.fromarray(noise).convert(mode), format, exif=exif)
    shown = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(data))).convert("RGBA")
    on_white = PIL.Image.alpha_composite(PIL.Image.new("RGBA", shown.size, "white"), shown)
    assert np.array_equal(decode_image(data), np.asarray(on_white)[..., 2::-1])


def test_a_colour_that_is_declared_transparent_is_white():
    picture = PIL.Image.new("RGB", (40, 40), (1, 2, 3))
    assert decode_image(saved(picture, transparency=(1, 2, 3))).min() == 255


def test_a_deep_picture_is_scaled_by_its_brightest_band():
    deep = np.full((300, 40), 1000, np.uint16)
    deep[-1] = 5000
    grey = decode_image(saved(PIL.Image.fromarray(deep)))
    assert (grey[:-1] == 51).all() and (grey[-1] == 255).all()


def test_exif_rotation_is_applied():
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    upright = decode_image(saved(PIL.Image.fromarray(GREY), "JPEG", exif=exif))
    assert upright.shape == (96, 64, 3)
    assert upright[0].mean() < 20 < 235 < upright[-1].mean()


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("junk", [b"", b"junk"])
def test_any_jpeg_gives_the_picture_that_pillow_shows(mode, orientation, junk):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    noise = np.random.default_rng(0).integers(256, size=(41, 67, 3), dtype=np.uint8)
    data = saved(PIL.Image.fromarray(noise).convert(mode), "JPEG", exif=exif)
    data = data.replace(b"\xff\xda", junk + b"\xff\xda", 1)
    shown = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(data))).convert("RGB")
    assert np.array_equal(decode_image(data), np.asarray(shown)[..., ::-1])


def test_files_that_are_decoded_ahead_keep_their_order_and_their_faults(tmp_path):
    for width in (40, 50):
        PIL.Image.new("L", (width, 40)).save(tmp_path / f"{width}.png")
    paths = [tmp_path / f"{name}.png" for name in (40, "absent", 50)]
    names, (first, absent, last) = zip(*loaded_ahead(paths), strict=True)
    assert (list(names), first.shape[1], type(absent), last.shape[1]) == (paths, 40, BadImage, 50)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"batch,weight", "not a JPEG"),
        (saved(PIL.Image.effect_noise((200, 200), 60), "JPEG")[:4000], "truncated"),
        (saved(PIL.Image.effect_noise((200, 200), 60))[:4000], "truncated"),
        (saved(PIL.Image.new("L", (900, 1))), "900x1"),
        (png_header_claiming(60_000, 40), "60000x40"),
        (png_header_claiming(40, 2_001), "50 times"),
        (png_header_claiming(33_000, 3_000), "32,000"),
        (png_header_claiming(10_001, 10_000), "100 megapixels"),
        (png_header_claiming(60_000, 60_000), "100 megapixels"),
    ],
    ids=[
        "empty",
        "text",
        "cut JPEG",
        "cut PNG",
        "sliver",
        "strip",
        "tall",
        "wide",
        "just too large",
        "huge",
    ],
)
def test_a_bad_file_names_its_cause(data, cause):
    with pytest.raises(BadImage, match=cause):
        decode_image(data)


def test_a_folder_yields_its_images_in_counting_order(tmp_path):
    for name in ("10.jpg", "2.JPG", "纸箱 é.png", "truth.jsonl", "._2.jpg"):
        (tmp_path / name).write_bytes(saved(PIL.Image.fromarray(GREY)))
    files = image_files(tmp_path)
    assert [path.name for path in files] == ["2.JPG", "10.jpg", "纸箱 é.png"]
    assert load_image(files[-1]).shape == (64, 96, 3)


@pytest.mark.parametrize("lost", [np.s_[5000:5400], np.s_[9000:-2], np.s_[2000:12000]])
def test_a_jpeg_with_bytes_missing_is_refused_though_it_ends_rightly(lost):
    noise = np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8)
    data = bytearray(saved(PIL.Image.fromarray(noise), "JPEG"))
    del data[lost]
    with pytest.raises(BadImage, match="damaged"):
        decode_image(bytes(data))


def test_what_follows_a_jpeg_is_not_read_into_memory(tmp_path):
    (path := tmp_path / "padded.jpg").write_bytes(saved(PIL.Image.new("L", (64, 48)), "JPEG"))
    os.truncate(path, 10**9)
    tracemalloc.start()
    try:
        assert load_image(path).shape == (48, 64, 3)
        assert tracemalloc.get_traced_memory()[1] < 200_000_000
    finally:
        tracemalloc.stop()
