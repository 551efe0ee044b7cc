<rss xmlns:itunes='http://www.itunes.com/dtds/podcast-1.0.dtd'><channel><title>Radio</title><link>https://radio.example/</link><itunes:image href='https://radio.example/art.png'/>
<item><guid>urn:radio:9</guid><title>Episode 9 on ice</title><description>&lt;p>Café &lt;a href='/9'>notes&lt;/a></description><category>Science</category><enclosure url='/9.mp3' type='audio/mpeg' length='9'/><itunes:duration>9:00</itunes:duration></item>
<item><guid>urn:radio:8</guid><title>Episode 8 on lava</title><description>&lt;p>Café &lt;a href='/8'>notes&lt;/a></description><category>Science</category><enclosure url='/8.mp3' type='audio/mpeg' length='9'/><itunes:duration>8:00</itunes:duration></item>
<item><guid>urn:radio:7</guid><title>Episode 7 on ice</title><description>&lt;p>Café &lt;a href='/7'>notes&lt;/a></description><category>Science</category><enclosure url='/7.mp3' type='audio/mpeg' length='9'/><itunes:duration>7:00</itunes:duration></item>
</channel></rss>
