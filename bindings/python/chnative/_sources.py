"""What an insert is given, as blocks for its header."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from itertools import chain, islice
from typing import Any, Protocol

from chnative import _builder, _native
from chnative._abi import ArrowArrayStream, lib
from chnative._block import Block
from chnative._calls import Handle, Steps
from chnative._frames import ArrowStream, Frame, array_values, as_frame, is_instance, places_of
from chnative._result import ResultBase
from chnative._rows import Arranger, OtherColumns, as_mapping, columns_for, fields_of, first_repeated
from chnative.errors import DataError, ProgrammingError

_END = object()


class Sink(Protocol):
    #: Whether it keeps the blocks until all have been made.
    holds: bool

    def write(self, block: Handle) -> Steps[None]: ...

    def write_arrow(self, stream: ArrowArrayStream) -> Steps[None]: ...


class Items:
    """An iterable or an asynchronous one, whose first item has been taken to look at."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.in_memory = isinstance(data, Sequence | Set | ValuesView) or is_instance(
            data, "numpy", "ndarray"
        )
        self.first: Any = _END
        self._awaited = (
            aiter(data) if isinstance(data, AsyncIterable) and not isinstance(data, Iterable) else None
        )
        self._rest: Iterator[Any] = iter(()) if self._awaited else self._iterate()

    def look(self) -> Steps[None]:
        self.first = (yield anext(self._awaited, _END)) if self._awaited else next(self._rest, _END)

    def begin(self) -> Iterator[Any]:
        """The items that need no waiting. Those in memory can be begun again."""
        return (
            self._iterate()
            if self.in_memory
            else chain([] if self.first is _END else [self.first], self._rest)
        )

    def more(self) -> Steps[Iterator[Any] | None]:
        if self._awaited is None or self.first is _END:
            return None
        item = yield anext(self._awaited, _END)
        return None if item is _END else iter((item,))

    def _iterate(self) -> Iterator[Any]:
        return array_values(self.data) if is_instance(self.data, "numpy", "ndarray") else iter(self.data)


class Source(ABC):
    #: The columns to start the insert with; none for all of the table's.
    columns: Sequence[str] = ()
    #: Those to try if the user may not insert into all.
    fewer_columns: Sequence[str] = ()
    in_memory = False

    @abstractmethod
    def send(self, header: Block, sink: Sink) -> Steps[None]:
        """Raises OtherColumns, before it has written a block, if the header's are not the ones."""


class Rows(Source):
    """With no list of columns, the rows' names choose them. A row with no names is in the table's order."""

    def __init__(self, items: Items, columns: Sequence[str] | None) -> None:
        self._items, self._selects, self.in_memory = items, bool(columns), items.in_memory
        self.columns = columns or ()
        self._is_settled = columns is not None
        mapping = as_mapping(items.first)
        self._is_record = mapping is None
        names = list(fields_of(items.first) or ()) if mapping is None else list(mapping)
        if not self._is_settled and self.in_memory and mapping is not None:
            self.columns = names
        elif not self._is_settled:
            self.fewer_columns, self._is_settled = names, not names

    def send(self, header: Block, sink: Sink) -> Steps[None]:
        names = header.names
        if self.fewer_columns and not self._is_settled:
            self._is_settled = True
            if (wanted := columns_for(self.fewer_columns, names, self._is_record)) != names:
                raise OtherColumns(wanted)
        arranger = Arranger(names, header._column_types(), self._selects)
        writer = RowWriter(header._handle, arranger if self._is_settled else self._checking(arranger, names))
        rows: Iterator[Any] | None = self._items.begin()
        try:
            if not self._is_settled and rows is not None:
                rows = map(self._named, rows)
            while rows is not None:
                yield from writer.stream(rows, sink)
                rows = yield from self._items.more()
        except DataError as error:
            if arranger.lacking and arranger.lacking[0] == writer.next_row():
                error.args = (f"{error}; the row has no key {arranger.lacking[1]!r}",)
            raise
        yield from writer.flush(sink)

    def _named(self, row: Any) -> Any:
        if type(row) is dict or as_mapping(row) is not None:
            return row
        self._is_settled = True
        raise OtherColumns([])

    def _checking(self, arranger: Arranger, names: Sequence[str]) -> Any:
        """For dicts in memory, of which the first may not have all the keys."""
        known = set(names)

        def arrange(row: Any, number: int) -> Any:
            try:
                return arranger(row, number)
            except DataError:
                if known.issuperset(as_mapping(row) or ()):
                    raise
            self._is_settled = True
            mappings = [as_mapping(row) for row in self._items.begin()]
            keys = dict.fromkeys(key for mapping in mappings for key in mapping or ())
            raise OtherColumns([] if None in mappings else list(keys))

        return arrange


class RowWriter:
    def __init__(
        self, header: Handle, arrange: Any, nan_is_missing: bool = False, first_row: int = 0
    ) -> None:
        self._header, self._arrange, self._nan_is_missing = header, arrange, nan_is_missing
        self._builder, self._first_row = _builder.new_builder(header), first_row
        lib.chn_builder_set_first_row(self._builder, first_row)

    def next_row(self) -> int:
        return int(self._first_row + lib.chn_builder_rows(self._builder))

    def stream(self, rows: Iterator[Any], sink: Sink) -> Steps[None]:
        """Writes each block that the library finds due, and keeps the rows that are left."""
        while True:
            # Rows from memory come fast and are there already, so between slices is often enough to ask.
            ended = self._put(rows, not sink.holds)
            if lib.chn_builder_due(self._builder):
                yield from self.flush(sink)
            if ended:
                return
            yield False

    def flush(self, sink: Sink) -> Steps[None]:
        if lib.chn_builder_rows(self._builder):
            yield from sink.write(self._finish())

    def one_block(self, rows: Iterator[Any]) -> Steps[Handle]:
        while not self._put(rows, False):
            yield False
        return self._finish()

    def _put(self, rows: Iterator[Any], until_due: bool) -> bool:
        builder, header = self._builder.value, self._header.value
        return _native.put_rows(
            builder, header, rows, self._arrange, self._first_row, self._nan_is_missing, until_due
        )

    def _finish(self) -> Handle:
        self._first_row = self.next_row()
        block = _builder.finish(self._builder)
        lib.chn_builder_set_first_row(self._builder, self._first_row)
        return block


class Frames(Source):
    """With no list of columns, the first frame's are the insert's."""

    def __init__(self, first: Frame, items: Items | None, columns: Sequence[str] | None) -> None:
        self._first, self._items, self._selects = first, items, bool(columns)
        self.columns = first.names if columns is None else columns
        self.in_memory = first.in_memory and (items is None or items.in_memory)
        self._rows = 0

    def send(self, header: Block, sink: Sink) -> Steps[None]:
        yield from self._send_frame(self._first, header, sink)
        others: Iterator[Any] | None = islice(self._items.begin(), 1, None) if self._items else None
        while self._items and others is not None:
            for data in others:
                frame = as_frame(data, takes_dict=False)
                if frame is None:
                    raise DataError(f"a {type(data).__name__} is among the frames")
                yield from self._send_frame(frame, header, sink)
            others = yield from self._items.more()

    def _send_frame(self, frame: Frame, header: Block, sink: Sink) -> Steps[None]:
        names = header.names
        self._check_names(frame.names, names)
        is_whole = len(frame.names) == len(names)
        if isinstance(frame, ArrowStream) and frame.source.stream is not None and is_whole and not sink.holds:
            return (yield from sink.write_arrow(frame.source.stream))

        typed = [place for place, name in enumerate(names) if frame.is_typed(name)]
        untyped = sorted(set(range(len(names))) - set(typed))
        rows = zip(*(frame.values(names[place]) for place in untyped), strict=True)
        writer = RowWriter(_builder.select(header._handle, untyped), None, frame.nan_is_missing, self._rows)
        if not typed:
            yield from writer.stream(rows, sink)
            yield from writer.flush(sink)
            self._rows = writer.next_row()
            return
        for block in frame.blocks(
            [names[place] for place in typed], _builder.select(header._handle, typed), self._rows
        ):
            count = lib.chn_block_rows(block)
            # The insert converts a block that has just its columns, but only when its turn comes.
            if untyped or sink.holds or not is_whole:
                places = places_of(block)
                if untyped:
                    places |= places_of((yield from writer.one_block(islice(rows, count))))
                block = _builder.assemble(
                    _builder.new_builder(header._handle), map(places.__getitem__, names), self._rows
                )
            self._rows += count
            if count:
                yield from sink.write(block)

    def _check_names(self, given: Sequence[str], wanted: Sequence[str]) -> None:
        present, known = set(given), set(wanted)
        if missing := [name for name in wanted if name not in present]:
            raise ProgrammingError(f"the data has no column {missing[0]!r}")
        if repeated := first_repeated([name for name in given if name in known]):
            raise ProgrammingError(f"the data has two columns with the name {repeated[0]!r}")
        if not self._selects and (others := [name for name in given if name not in known]):
            raise ProgrammingError(f"the data has the column {others[0]!r}, which the insert has not")


def open_source(data: Any, columns: Sequence[str] | None, can_await: bool) -> Steps[Source]:
    if isinstance(columns, str):
        raise ProgrammingError("columns is a list of names, not one str")
    columns = None if columns is None else list(columns)
    if isinstance(data, ResultBase):
        data = data.blocks()  # type: ignore[attr-defined]
    elif not (isinstance(data, Mapping) and not data) and (frame := as_frame(data, takes_dict=True)):
        return Frames(frame, None, columns)
    if not can_await and not isinstance(data, Iterable) and isinstance(data, AsyncIterable):
        raise ProgrammingError("an asynchronous source needs a connection of chnative.aio")
    items = Items(data)
    yield from items.look()
    first = as_frame(items.first, takes_dict=False)
    return Frames(first, items, columns) if first else Rows(items, columns)
