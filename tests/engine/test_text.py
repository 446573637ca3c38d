import random

import pytest

from defilade.engine.text import decode_text

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
WESTERN = "éèêàâçñöüäßøåæÉÖÜíóúœšž€’“”°²×\xa0"
FORMS = [
    "a={}",
    'name = "{}"\n',
    "# {}\nseed=1\n",
    "[sites.{}]",
    '{{"name":"{}"}}',
    "o {}\n" + "v 0 1 2\n" * 400,
]


def texts(letters, seed):
    """Mostly very short, with up to three of these letters in one word."""
    chance = random.Random(seed)
    for _ in range(400):
        word = list(chance.choice(["", "a", "Zo", "Tur", "Wall_1", "Long corridor"]))
        for letter in chance.choices(letters, k=chance.choice([0, 1, 1, 1, 2, 3])):
            word.insert(chance.randint(0, len(word)), letter)
        yield chance.choice(FORMS).format("".join(word)).replace("\n", chance.choice(["\n", "\r\n", "\r"]))


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode_comes_back_as_it_was_written(encoding, mark):
    for text in texts(WESTERN + "łЖ門\u0301🙂", seed=1):
        assert decode_text((mark + text).encode(encoding)) == text


def test_windows_1252_comes_back_unless_it_is_also_valid_utf_8():
    for text in texts(WESTERN, seed=2):
        data = text.encode("cp1252")
        as_utf_8 = data.decode(errors="replace")
        assert decode_text(data) == (text if "\ufffd" in as_utf_8 else as_utf_8)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["", "\n", "é", "é=1", "# coding: koi8-r é"])
def test_the_shortest_files_and_a_misleading_comment(encoding, text):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_one_letter_at_the_end_of_a_large_file(encoding):
    text = "v 0 0 0\n" * 1_400_000 + "o Zoé’s"
    assert decode_text(text.encode(encoding))[-20:] == text[-20:]


def test_any_bytes_give_some_text():
    chance = random.Random(3)
    for start in (b"", b"\xff\xfe", b"\xef\xbb\xbf", b"\0", b"+/v8"):
        for _ in range(300):
            assert isinstance(decode_text(start + chance.randbytes(chance.randint(0, 9))), str)
    assert decode_text(b"o \x81\xe9\nv 0 0 0").endswith("é\nv 0 0 0")
