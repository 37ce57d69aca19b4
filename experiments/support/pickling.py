"""Users' functions, packed for another process."""

from annotationlib import Format, ForwardRef, get_annotations
from io import BytesIO
from operator import getitem
from types import FunctionType, LazyImportType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):
    """cloudpickle fails on a lazy import, and on an annotation that names something undefined."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, LazyImportType):
            return getitem, ([value.resolve()], 0)
        if isinstance(value, ForwardRef):  # of a dataclass's field
            return str, (value.__forward_arg__,)
        if isinstance(value, FunctionType):
            try:
                get_annotations(value)
            except NameError:
                value.__annotations__ = get_annotations(value, format=Format.STRING)
        return super().reducer_override(value)


def dumps(value: Any) -> bytes:
    """For `pickle.loads`."""
    _Pickler(file := BytesIO()).dump(value)
    return file.getvalue()
