"""Fetches a graph's files from their upstream addresses."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import pooch
import requests

from kg_core.builtin.source import RemoteFile
from kg_core.errors import UserError
from kg_core.locations import download_path, home
from kg_core.progress import Progress, silent

_TIMEOUT_SECONDS = 30


@dataclass
class _ByteCounter:
    """The progress bar that pooch expects."""

    stage: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(self.stage, self.done, max(self.total, self.done))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None: ...


def download(files: Sequence[RemoteFile], *, progress: Progress = silent) -> None:
    """A file takes its place only once it is whole and its checksum is right."""
    pooch.get_logger().setLevel(logging.WARNING)
    for index, file in enumerate(files):
        target, name = download_path(file.path), PurePosixPath(file.path).name
        counter = _ByteCounter(f"Downloading {name}", progress)
        downloader = pooch.HTTPDownloader(progressbar=counter, chunk_size=2**18, timeout=_TIMEOUT_SECONDS)
        try:
            pooch.retrieve(file.url, file.sha256, fname=name, path=target.parent, downloader=downloader)
        except requests.HTTPError as error:
            raise UserError(f"{name} could not be downloaded: {error}.") from error
        except (requests.ConnectionError, requests.Timeout) as error:
            raise UserError(
                "The download site cannot be reached, so either connect to the network or fetch these files "
                f"elsewhere and put them in {home() / 'downloads'}:\n"
                + "\n".join(f"  {left.path}  from  {left.url}" for left in files[index:])
            ) from error
        except requests.RequestException as error:
            raise UserError(
                f"The download of {name} was cut off, and nothing of it was kept. Try again."
            ) from error
        except ValueError as error:
            raise UserError(f"{name} from {file.url} has the wrong checksum, and was not kept.") from error
