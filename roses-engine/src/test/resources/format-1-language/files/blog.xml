<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel><title>Blog</title>
<item><guid>urn:blog:1</guid><title>Iceland volcano erupts</title><link>https://blog.example/1</link><category>Geology</category><pubDate>Fri, 08 Jan 2027 17:13:31 GMT</pubDate></item>
</channel></rss>
