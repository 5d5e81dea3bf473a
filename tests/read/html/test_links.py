from researchpack.read.html import extract_document, html_links

URL = "https://example.com/guide/start.html"


def test_listing_links_during_conversion_changes_neither():
    menu = "".join(f'<a href="part{n}.html">Part {n}</a>' for n in range(12))
    html = (
        f"<nav>{menu}</nav><p>Tides rise twice a day. <span class=off>Decoy.</span>"
        '<a href="../tables.html"><style>.off{display:none}</style>Tables</a>'
    )
    document = extract_document(html, URL, with_links=True)
    assert document.text == extract_document(html, URL).text
    assert "Decoy" not in document.text
    assert list(document.links) == html_links(html, URL)
    assert document.links[0] == ("https://example.com/guide/part0.html", "Part 0")
    assert document.links[-1] == ("https://example.com/tables.html", "Tables")


def test_a_query_is_joined_to_the_page_and_a_name_to_its_folder():
    links = html_links('<a href="?p=2">Two</a><a href="b.html">B</a>', f"{URL}?from=a/b")
    assert [link.url for link in links] == [f"{URL}?p=2", "https://example.com/guide/b.html"]
