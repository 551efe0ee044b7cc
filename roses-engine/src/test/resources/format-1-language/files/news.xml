<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>News</title>
<item><guid>urn:news:6</guid><title>Volcano ash settles</title></item>
<item><guid>urn:news:5</guid><title>Volcano ash closes airport</title></item>
<item><guid>urn:news:4</guid><title>Volcano erupts in Iceland</title><pubDate>Fri, 08 Jan 2027 21:13:31 GMT</pubDate></item>
<item><guid>urn:news:3</guid><title>Volcano erupts in Iceland</title><link>https://news.example/3</link><description>&lt;a href="https://blog.example/1"&gt;Café&lt;/a&gt; report</description><author>Ada</author><category>Geology</category><pubDate>Fri, 08 Jan 2027 20:13:31 GMT</pubDate></item>
<item><guid>urn:news:2</guid><title>Ada patches C++ bug CVE-2026</title><author>Ada</author><enclosure url="https://news.example/2.mp3" type="audio/mpeg" length="1"/><g:price currency="EUR">19.5</g:price><g:limit>20</g:limit><pubDate>Fri, 08 Jan 2027 19:13:31 GMT</pubDate></item>
<item><title>Rates rising</title><description>Rates rising</description><pubDate>Mon, 04 Jan 2027 18:13:31 GMT</pubDate></item>
</channel></rss>
