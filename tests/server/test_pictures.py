import base64

from tests.tools.test_pictures import PDF, RED, middle


async def test_a_picture_is_an_image_block_after_the_text(host, web):
    async with host() as server, server.client() as client:
        arguments = {"urls": [web.site.add(PDF)], "mode": "image"}
        text, image = (await client.call_tool("raw-scrape-links", arguments)).content
    assert "Picture 1" in text.text
    assert (image.mime_type, middle(base64.b64decode(image.data))) == ("image/png", RED)
