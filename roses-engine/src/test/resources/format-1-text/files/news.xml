<rss version="2.0"><channel><title>News</title>
<item><guid>urn:news:0</guid><title>rais rates</title><link>https://www.news.example/log/#v0</link></item>
<item><guid>urn:news:1</guid><title>Bank raises rates</title><link>https://www.news.example/log/#v1</link></item>
<item><guid>urn:news:2</guid><title>Новогодняя ёлка</title><link>https://www.news.example/log/#v2</link></item>
<item><guid>urn:news:3</guid><title>来自日，本周</title><link>https://www.news.example/log/#v3</link></item>
<item><guid>urn:news:4</guid><title>Une œuvre rare</title><link>https://www.news.example/log/#v4</link></item>
<item><guid>urn:news:5</guid><title>Kraft profit falls on higher costs</title><link>https://www.news.example/log/#v5</link></item>
<item><guid>urn:news:6</guid><title>Colgate profit falls on higher costs</title><link>https://www.news.example/log/#v6</link></item>
</channel></rss>
