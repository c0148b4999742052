import bz2
import gzip
import lzma
import tarfile

import pytest

from factmend.graph.rows import Name, Notice

HEADER = "subject,relation,object\n"
NAME = "Zoë’s São Tomé café – €5"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_every_form_of_unicode_is_read_without_remark(load, encoding):
    (row,) = load(f"{HEADER}a,b,{NAME}\n".encode(encoding))
    assert row.object == Name(NAME)


def test_windows_1252_is_found_from_the_last_line_and_reported(load):
    rows = load(f"{HEADER}{('a,b,' + 'c' * 999 + chr(10)) * 2_000}a,b,{NAME}\n".encode("cp1252"))
    assert isinstance(rows[0], Notice)
    assert "cp1252" in rows[0].text
    assert rows[-1].object == Name(NAME)


def test_another_script_is_told_from_its_words(load):
    text = "Лев Толстой автор Война и мир роман написан в России население города"
    notice, row = load(f"{HEADER}a,b,{text}\n".encode("cp1251"))
    assert "cp1251" in notice.text
    assert row.object == Name(text)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Antonín Dvořák Jiří Němec České Budějovice Plzeň"),
        ("iso8859-2", "Antonín Dvořák Jiří Němec Tomáš Žižka"),
        ("cp1250", "Lech Wałęsa Łódź Gdańsk Śląsk"),
        ("iso8859-2", "Lech Wałęsa Łódź Gdańsk Śląsk"),
        ("cp1250", "Petőfi Sándor Győr Erdős Pál"),
        ("cp1250", "Bucureşti Constanţa Timişoara Bacău"),
        ("cp1250", "Ivo Andrić Luka Modrić Đoković"),
        ("cp1254", "İstanbul Yılmaz Eskişehir Atatürk"),
        ("cp1252", "Sigurður Guðrún Þórshöfn Hafnarfjörður Seyðisfjörður Borgarfjörður"),
        ("cp1252", "Søren Tromsø Bjørn José Málaga Genève Liège García"),
        ("cp1252", "Tõnu Põlva Võru Pärnu Jõhvi Järva"),
        ("cp1252", "Camões Simões Simões-Lopes José"),
        ("cp1252", "août sûr coût Genève Besançon"),
    ],
)
def test_latin_code_pages_are_told_apart_by_their_languages(load, encoding, text):
    notice, row = load(f"{HEADER}a,b,{text}\n".encode(encoding))
    assert encoding in notice.text
    assert row.object == Name(text)


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}a,b,Zoë\n".encode() + "a,b,Zoë\n".encode("cp1252"),
        f"{HEADER}a,b,Zoë\na,b,Zoë".encode()[:-1],
        f"{HEADER}a,b,c\na,b,Zoë".encode("utf-16")[:-1],
        f"{HEADER}a,b,c\na,b,Łódź Wałęsa\n".encode("cp1250"),
        f"{HEADER}a,b,c\na,b,Müller\n".encode("mac_roman"),
    ],
    ids=["mixed", "cut utf-8", "cut utf-16", "too few words", "mac"],
)
def test_text_that_would_be_garbled_is_refused_at_its_line(refusal, content):
    error = refusal(content)
    assert error.line == 3
    assert "save the file as UTF-8" in error.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x05\x06" + bytes(18), "zip archive"),
        (b"%PDF-1.7\n", "PDF"),
        (bz2.compress(HEADER.encode()), "bzip2"),
        (lzma.compress(HEADER.encode()), "xz"),
        (gzip.compress(tarfile.TarInfo("facts.csv").tobuf()), "archive"),
        (b"SQLite format 3\0", "SQLite"),
        (bytes(range(256)), "binary"),
    ],
    ids=["zip", "pdf", "bzip2", "xz", "tar.gz", "database", "other"],
)
def test_a_binary_file_is_named_for_what_it_is(refusal, content, cause):
    assert cause in refusal(content).cause
