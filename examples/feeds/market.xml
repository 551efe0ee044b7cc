<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:g="http://base.google.com/ns/1.0">
  <channel>
    <title>Quayside Market</title>
    <link>https://market.example.org/</link>
    <description>Made-up small ads for the ROSES tour.</description>
    <item>
      <title>Steel touring bicycle, 56 cm</title>
      <link>https://market.example.org/7714</link>
      <guid>https://market.example.org/7714</guid>
      <pubDate>Mon, 14 Dec 2026 18:02:00 GMT</pubDate>
      <description>New chain and tyres. Racks included.</description>
      <g:price>240.00 EUR</g:price>
    </item>
    <item>
      <title>Cargo bike with rain cover</title>
      <link>https://market.example.org/7709</link>
      <guid>https://market.example.org/7709</guid>
      <pubDate>Sun, 13 Dec 2026 12:40:00 GMT</pubDate>
      <description>Carries two children or a week of shopping.</description>
      <g:price>1,450.00 EUR</g:price>
    </item>
    <item>
      <title>Folding bike, three gears</title>
      <link>https://market.example.org/7702</link>
      <guid>https://market.example.org/7702</guid>
      <pubDate>Fri, 11 Dec 2026 20:15:00 GMT</pubDate>
      <description>Fits under a train seat. One scratch on the frame.</description>
      <g:price>180.00 EUR</g:price>
    </item>
    <item>
      <title>Oak desk</title>
      <link>https://market.example.org/7698</link>
      <guid>https://market.example.org/7698</guid>
      <pubDate>Wed, 09 Dec 2026 09:30:00 GMT</pubDate>
      <description>Two drawers. Buyer collects.</description>
      <g:price>90.00 EUR</g:price>
    </item>
    <item>
      <title>Racing bicycle, for parts</title>
      <link>https://market.example.org/7691</link>
      <guid>https://market.example.org/7691</guid>
      <pubDate>Mon, 07 Dec 2026 17:25:00 GMT</pubDate>
      <description>The frame is cracked but the wheels run true.</description>
      <g:price>make an offer</g:price>
    </item>
  </channel>
</rss>
