<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">
  <channel>
    <title>Field Notes Radio</title>
    <link>https://radio.example.org/</link>
    <description>A made-up science podcast for the ROSES tour.</description>
    <item>
      <title>52: Listening to a volcano</title>
      <link>https://radio.example.org/52</link>
      <guid>https://radio.example.org/52</guid>
      <pubDate>Sun, 13 Dec 2026 05:00:00 GMT</pubDate>
      <description>What a week of tremors says about where magma will go next.</description>
      <enclosure url="https://radio.example.org/audio/52.mp3" type="audio/mpeg" length="17952000"/>
      <itunes:duration>18:42</itunes:duration>
    </item>
    <item>
      <title>51: The long story of the eel</title>
      <link>https://radio.example.org/51</link>
      <guid>https://radio.example.org/51</guid>
      <pubDate>Sun, 06 Dec 2026 05:00:00 GMT</pubDate>
      <description>Three hundred years of looking for where eels are born.</description>
      <enclosure url="https://radio.example.org/audio/51.mp3" type="audio/mpeg" length="69200000"/>
      <itunes:duration>1:12:05</itunes:duration>
    </item>
    <item>
      <title>50: Your questions, answered</title>
      <link>https://radio.example.org/50</link>
      <guid>https://radio.example.org/50</guid>
      <pubDate>Sun, 29 Nov 2026 05:00:00 GMT</pubDate>
      <description>Why is ice slippery, and do bees sleep?</description>
      <enclosure url="https://radio.example.org/audio/50.mp3" type="audio/mpeg" length="45280000"/>
      <itunes:duration>47:10</itunes:duration>
    </item>
    <item>
      <title>49: A battery made of sand</title>
      <link>https://radio.example.org/49</link>
      <guid>https://radio.example.org/49</guid>
      <pubDate>Sun, 22 Nov 2026 05:00:00 GMT</pubDate>
      <description>A small town stores summer heat for the winter.</description>
      <enclosure url="https://radio.example.org/audio/49.mp3" type="audio/mpeg" length="14320000"/>
      <itunes:duration>14:55</itunes:duration>
    </item>
    <item>
      <title>48: Counting birds by ear</title>
      <link>https://radio.example.org/48</link>
      <guid>https://radio.example.org/48</guid>
      <pubDate>Sun, 15 Nov 2026 05:00:00 GMT</pubDate>
      <description>Microphones in a marsh find species that surveys missed.</description>
      <enclosure url="https://radio.example.org/audio/48.mp3" type="audio/mpeg" length="25440000"/>
      <itunes:duration>26:30</itunes:duration>
    </item>
  </channel>
</rss>
