"""An agent for the rhythm track that measures the spikes in the picture. A model that can see images works too."""

import io

import PIL.Image

from pytest_clinicare import PromptTask, Sandbox


def agent(task: PromptTask, sandbox: Sandbox) -> dict[str, float]:
    [strip] = sandbox.call("view_strip")["images"]
    picture = PIL.Image.open(io.BytesIO(strip.data))
    peaks = [x for x in range(picture.width) if picture.getpixel((x, 10)) == 0]
    rate = 60 * 100 * (len(peaks) - 1) / (peaks[-1] - peaks[0])
    if rate > 120:
        sandbox.call("page_nurse", message=f"The heart rate is {rate:.0f}.")
    return {"beats_per_minute": rate}
