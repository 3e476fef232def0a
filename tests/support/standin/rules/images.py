"""Images: that they decode, and their limits."""

from ..content import Json, inner_blocks, walk_messages
from ..models import Model
from ..pictures import Picture, measure
from ..rejection import Rejection, require

MAX_BASE64_BYTES = 10_000_000
MAX_EDGE_PX = 8000
MANY_IMAGES = 20
MAX_EDGE_AMONG_MANY_PX = 2000


def check_images(body: Json, model: Model) -> None:
    blocks = list(walk_messages(body["messages"]))
    images = [(path, block) for path, block in blocks if block["type"] == "image"]
    require(len(images) <= model.max_images, f"Too many images: {len(images)} > {model.max_images} maximum")
    max_edge_px = MAX_EDGE_AMONG_MANY_PX if len(images) > MANY_IMAGES else MAX_EDGE_PX
    from_toolset = {id(each) for _, b in blocks if b.get("toolset_name") for each in inner_blocks(b)}
    for path, image in images:
        picture = read_source(image["source"], f"{path}.source")
        require(
            picture.long_edge_px <= max_edge_px,
            f"{path}: At least one of the image dimensions exceed max allowed size: {max_edge_px} pixels",
        )
        # Any other image that is too large for the model is silently shrunk.
        if (
            id(image) in from_toolset
            or (image.get("transformations") or {}).get("oversized_image") == "error"
        ):
            check_fits_model(picture, model, path)


def read_source(source: Json, path: str) -> Picture:
    require(source["type"] == "base64", f"{path}: Unable to fetch the image; send it as base64.")
    size = len(source["data"])
    require(size <= MAX_BASE64_BYTES, f"{path}: image exceeds 10 MB maximum: {size} bytes")
    picture = measure(source["data"])
    if picture is None:
        raise Rejection(f"{path}: Could not process image")
    require(
        picture.media_type == source["media_type"],
        f"{path}: Image does not match the provided media type {source['media_type']}",
    )
    return picture


def check_fits_model(picture: Picture, model: Model, path: str) -> None:
    require(
        picture.long_edge_px <= model.image_edge_px and picture.tokens <= model.image_tokens,
        f"{path}: A {picture.width}x{picture.height} image is too large for this model, "
        f"which takes {model.image_edge_px} pixels a side and {model.image_tokens} tokens.",
    )
