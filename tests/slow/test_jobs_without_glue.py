"""The manual's commands for raw text and tables, on real models and at full size."""

import csv
import random
import shutil
import sys

from support import DATA, POSIX, documented, failure, output, peer, python, read_bytes

SEG = DATA / "crfpp/seg"


def blocks(data):
    """The rows of each sentence. str.split() would lose U+3000, which is a token."""
    sentences = data.decode().strip("\n").split("\n\n")
    return [[row.split("\t") for row in rows.split("\n")] for rows in sentences]


def test_japanese_sentences_to_the_words_that_crf_test_gives(tmp_path):
    expected = blocks(read_bytes(SEG / "expected.txt.gz"))
    sentences = "".join("".join(row[0] for row in rows) + "\n" for rows in expected)
    assert "\u3000" in sentences
    (tmp_path / "sentences.txt").write_bytes(sentences.encode())
    (tmp_path / "seg.model").write_bytes(read_bytes(SEG / "model.gz"))
    words = [
        "".join(" " * (row[-1] == "B") + row[0] for row in rows).lstrip(" ") for rows in expected
    ]
    assert output(*documented("seg.model"), cwd=tmp_path).decode().split("\n") == [*words, ""]


def test_a_sentence_given_to_the_segmenter_as_columns_is_refused():
    message = failure("tag", "-m", SEG / "model.gz", stdin="東京都に住んでいます。\n")
    assert "--tokenizer characters" in message


def made_up_addresses(count):
    rng = random.Random(1)
    syllables = "al ber cam den el for gran hol ing ler mont nor ox pen ro ton".split()

    def name():
        return "".join(rng.choices(syllables, k=rng.randint(2, 3))).title()

    for number in range(count):
        street = f"{rng.randint(1, 9999)} {name()} {rng.choice(['St', 'Ave', 'Road'])}"
        town = f"{name()}, {rng.choice(['IL', 'NY', 'CA'])} {rng.randrange(10**5):05}"
        yield f"{number:07}", f"{street}, {town}"


# A child starts with its parent's peak, so a small process, not pytest, must be the parent.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@POSIX
def test_ten_times_the_addresses_take_no_more_memory(tmp_path):
    shutil.copy(peer("usaddress").MODEL_PATH, tmp_path)
    (tmp_path / "examples").mkdir()
    command = [sys.executable, "-m", "purecrf", *documented("usaddr.crfsuite"), "-o", "out.csv"]
    peaks = {}
    for count in (50_000, 500_000):
        with open(tmp_path / "examples/addresses.csv", "w", newline="") as file:
            csv.writer(file).writerow(["id", "address"])
            csv.writer(file).writerows(made_up_addresses(count))
        peaks[count] = int(python(PEAK, *command, cwd=tmp_path))
        with open(tmp_path / "out.csv") as file:
            assert sum(1 for _ in file) == count + 1
    print("peak memory by rows:", peaks)
    assert peaks[500_000] < 1.1 * peaks[50_000]
