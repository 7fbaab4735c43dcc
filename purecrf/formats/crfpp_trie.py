"""The double-array trie in which a CRF++ binary model keeps its keys.

From node n, byte c leads through slot p = n + c + 1, if check[p] == n, to node base[p].
A key ends at n if check[n] == n and base[n] < 0; its id is -base[n] - 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, takewhile

from .. import limits
from ..errors import ModelError, brief

Places = list[tuple[int, int]]

_SMALL = 2**13  # a trie with fewer slots has every key checked on opening
_SAMPLES = 32
_LONGEST_SAMPLE = 256


class Trie:
    """Its lookups start from places: (any index, a node), such as `(0, trie.root)`."""

    def __init__(self, new_view: Callable[[], Sequence[int]], encoding: str) -> None:
        """Each call of `new_view` gives the trie's words, in a form that is safe to slice."""
        words = new_view()
        self._base = words[0::2]
        self._check = words[1::2]
        # Indexed by n + c, to spare an addition. PyPy slices a strided view wrongly, so every
        # slice here is taken from `words` itself.
        self._next_base, self._next_check = words[2::2], words[3::2]
        self._new_view = new_view
        self._encoding = encoding
        self.root = self._base[0] if words else 0
        self._encoding_fits = False

    def walk(self, places: Places, text: str, to_key: bool = False) -> Places:
        """Where `text` leads from each place, if anywhere; with `to_key`, the id found there."""
        try:
            key = text.encode(self._encoding)
        except UnicodeError:
            return []
        base, check = self._next_base, self._next_check
        reached = []
        for index, node in places:
            try:
                for byte in key:
                    slot = node + byte
                    if check[slot] != node:
                        break
                    node = base[slot]
                else:
                    if not to_key:
                        reached.append((index, node))
                    elif check[node - 1] == node and (leaf := base[node - 1]) < 0:
                        reached.append((index, ~leaf))
            except IndexError:
                pass
        if not (reached or self._encoding_fits or text.isascii()):
            stem = "".join(takewhile(str.isascii, text))
            for _, node in self.walk(places, stem):
                self._sample(node, stem.encode())
        return reached

    def items(self) -> Iterator[tuple[str, int]]:
        """Every key with its id, in time linear in the size of the trie."""
        base = self._base
        slots: dict[int, list[int]] = {}
        for slot in compress(range(len(base)), self._check):
            slots.setdefault(self._check[slot], []).append(slot)
        pending = [(self.root, b"")]
        seen = set()
        spelled = 0
        while pending:
            node, key = pending.pop()
            spelled += len(key)
            if node in seen or spelled > limits.MODEL_BYTES:
                raise ModelError("damaged CRF++ model: its trie has a cycle or endless keys")
            seen.add(node)
            for slot in reversed(slots.get(node, ())):
                if slot == node and base[slot] < 0:
                    yield decoded(key, self._encoding), -base[slot] - 1
                elif node < slot <= node + 256:
                    pending.append((base[slot], key + bytes([slot - node - 1])))
                else:
                    raise ModelError(f"damaged CRF++ model: slot {slot} of its trie is misplaced")

    def check_encoding(self, prefixes: Sequence[str]) -> None:
        """Refuse keys that do not decode, without reading all those of a large model.

        Each prefix is sampled along its highest bytes, where text beyond ASCII sorts. If none
        turns up, `walk` samples again wherever such text misses, so a wrong encoding is
        caught at the latest where it would first change a score.
        """
        if len(self._base) < _SMALL:
            for _ in self.items():
                pass
            self._encoding_fits = True
            return
        for prefix in prefixes[:: len(prefixes) // _SAMPLES + 1]:
            for _, node in self.walk([(0, self.root)], prefix):
                if not self._sample(node, prefix.encode(self._encoding)).isascii():
                    self._encoding_fits = True

    def _sample(self, node: int, key: bytes) -> str:
        """Decode the last key below the node that `key` leads to."""
        words = self._new_view()  # threads must not slice a view that they share
        for _ in range(_LONGEST_SAMPLE):
            owners = list(words[2 * node + 3 : 2 * node + 514 : 2]) if node > 0 else []
            if node not in owners:
                return decoded(key, self._encoding)
            byte = len(owners) - 1 - owners[::-1].index(node)
            key += bytes([byte])
            node = self._base[node + byte + 1]
        return ""


def decoded(text: bytes, encoding: str) -> str:
    try:
        return text.decode(encoding)
    except UnicodeError:
        raise ModelError(
            f"the model's text {brief(text)} is not {encoding}; give its encoding with "
            "--model-encoding (or --encoding, or load(encoding=...)), such as euc-jp or latin-1"
        ) from None
