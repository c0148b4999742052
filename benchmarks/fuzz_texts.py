"""One small document in each kind of markup, with as much of that markup as fits."""

PLAIN = """\
Tide is a port on the north coast of Norland, and its oldest town. Dr. Zoë
Quill founded it in 1852, with 3.5 million crowns from Ebb & Co. It has a
well-known café, a lighthouse and two piers.

Ships
-----
These call there:
- Petrel
- Tern, in summer
"""

MARKDOWN = """\
---
title: "Tide: a port"
tags: [coast]
---
# Tide: a port

Tide is a **port** in [Norland](https://example.org/norland). ![A pier](pier.png)
Its warden is ~~Bo Reed~~ *Zoë Quill*.<!-- ask Ada --> Fish &amp; salt leave it.[^1]

## Ships

| Ship | Built |
|---|---|
| Petrel | 1952 |
| Tern | |

1. Call `dock`
   - Wait

<!-- Not yet:

a third pier -->

### Radio

```ini
channel = 16
```
"""

WIKITEXT = """\
{{Short description|Town}}
{{Infobox settlement
| name = Tide
| image = Pier.jpg
| founded_on = {{start date|1852|3|4}}
| wardens = {{plainlist|
* [[Zoë Quill]]
* Bo Reed}}
}}
'''Tide''' ({{IPA|taid}}) is a [[harbour|port]] in [[Norland]].<ref name="a">{{cite web
|title=Ports}}</ref> It has three piers.{{Inconsistent|date=May 2020|reason=Two, in [[Ships]]}} The
longest is {{convert|120|m|ft}} long.<ref name="a" /><!-- check -->
[[File:Pier.jpg|thumb|The [[pier]] at dusk]]

== Ships ==
{| class="wikitable"
! Ship !! Built
|-
| ''Petrel'' || rowspan="2" | 1952
|-
| [https://example.org Tern]
|}

== External links ==
* [https://example.org The port]
[[Category:Ports]]
"""

DOCUMENTS = [
    {"id": 1, "title": "Tide", "text": "Tide is a port. Zoë founded it.", "url": "wiki/Tide"},
    {"title": "Ebb", "sentences": ["Ebb is a town.", " It is old."], "marks": [[1, "Dubious", ""]]},
    {"title": "Tern", "contents": "[[Tern]] was built in 1952.{{Contradict-inline}}"},
]
