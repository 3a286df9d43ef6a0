"""A file compressed with gzip, as the file inside it."""

import gzip
import io
import zlib
from dataclasses import replace
from functools import partial

from cmpa_core.core import limits
from cmpa_core.core.errors import InputError
from cmpa_core.readers.sources import Source

_CHUNK_BYTES = 2**22


def uncompressed(source: Source) -> Source:
    """`source` itself, unless it is gzip. The size that a gzip states cannot be trusted."""
    if not source.head().startswith(b"\x1f\x8b"):
        return source
    content = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(source.read())) as file:
            while content.write(file.read(_CHUNK_BYTES)):
                limits.check_unpacking(source.size, content.tell(), source.name)
                limits.check_limit(content.tell(), limits.MAX_FILE_BYTES, "bytes", source.name)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = "The gzip file is damaged or incomplete."
        raise InputError(cause, "Compress or download it again.", source.name) from error
    return replace(source, size=content.tell(), opener=partial(io.BytesIO, content.getvalue()))
