<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel>
    <title>The Harbour Gazette</title>
    <link>https://gazette.example.org/</link>
    <description>Made-up world news for the ROSES tour.</description>
    <item>
      <title>Keflavík reopens as the ash cloud drifts north</title>
      <link>https://gazette.example.org/airport-reopens</link>
      <guid>https://gazette.example.org/airport-reopens</guid>
      <pubDate>Mon, 14 Dec 2026 07:40:00 GMT</pubDate>
      <description>&lt;p&gt;Flights resumed at dawn, four days after the &lt;b&gt;eruption&lt;/b&gt; began. Airlines expect to clear the backlog by Thursday.&lt;/p&gt;</description>
      <dc:creator>Travel Desk</dc:creator>
      <category>World</category>
      <category>Travel</category>
    </item>
    <item>
      <title>Central bank holds rates for a third month</title>
      <link>https://gazette.example.org/rates-held</link>
      <guid>https://gazette.example.org/rates-held</guid>
      <pubDate>Sun, 13 Dec 2026 13:05:00 GMT</pubDate>
      <description>Policy makers said that falling energy prices had bought them time.</description>
      <dc:creator>Wire</dc:creator>
      <category>Business</category>
    </item>
    <item>
      <title>Night trains return to the Baltic coast</title>
      <link>https://gazette.example.org/night-trains</link>
      <guid>https://gazette.example.org/night-trains</guid>
      <pubDate>Sat, 12 Dec 2026 09:15:00 GMT</pubDate>
      <description>A sleeper will link three capitals from April, with room for twenty bicycles.</description>
      <dc:creator>Travel Desk</dc:creator>
      <category>Travel</category>
    </item>
    <item>
      <title>FLASH: Volcano erupts in Iceland</title>
      <link>https://gazette.example.org/volcano-flash</link>
      <guid>https://gazette.example.org/volcano-flash</guid>
      <pubDate>Thu, 10 Dec 2026 22:31:00 GMT</pubDate>
      <description>Fissure opens on the Reykjanes peninsula. More to follow.</description>
      <dc:creator>Wire</dc:creator>
      <category>World</category>
    </item>
    <item>
      <title>Volcano forces a fishing town to leave for the second time</title>
      <link>https://gazette.example.org/volcano-town</link>
      <guid>https://gazette.example.org/volcano-town</guid>
      <pubDate>Thu, 10 Dec 2026 23:50:00 GMT</pubDate>
      <description>&lt;p&gt;Residents had an hour to go. Lava is flowing &lt;a href="/maps/reykjanes"&gt;away from the harbour&lt;/a&gt; for now.&lt;/p&gt;</description>
      <dc:creator>Foreign Desk</dc:creator>
      <category>World</category>
    </item>
    <item>
      <title>Solar panels outproduce coal for a whole quarter</title>
      <link>https://gazette.example.org/solar-record</link>
      <guid>https://gazette.example.org/solar-record</guid>
      <pubDate>Tue, 08 Dec 2026 11:20:00 GMT</pubDate>
      <description>Grid operators credit a dry autumn and a doubling of battery storage.</description>
      <dc:creator>Science Desk</dc:creator>
      <category>Energy</category>
      <category>Science</category>
    </item>
    <item>
      <title>Elections called for March after coalition splits</title>
      <link>https://gazette.example.org/election-date</link>
      <guid>https://gazette.example.org/election-date</guid>
      <pubDate>Sat, 05 Dec 2026 16:00:00 GMT</pubDate>
      <description>The budget vote failed by two seats.</description>
      <dc:creator>Foreign Desk</dc:creator>
      <category>World</category>
      <category>Politics</category>
    </item>
    <item>
      <title>Why your café charges more for an espresso</title>
      <link>https://gazette.example.org/cafe-prices</link>
      <guid>https://gazette.example.org/cafe-prices</guid>
      <pubDate>Thu, 03 Dec 2026 08:30:00 GMT</pubDate>
      <description>Poor harvests in two countries have tripled the price of beans.</description>
      <dc:creator>Business Desk</dc:creator>
      <category>Business</category>
    </item>
    <item>
      <title>Five reasons to buy solar this winter</title>
      <link>https://gazette.example.org/sponsored-heat</link>
      <guid>https://gazette.example.org/sponsored-heat</guid>
      <pubDate>Tue, 01 Dec 2026 06:00:00 GMT</pubDate>
      <description>A message from an advertiser.</description>
      <dc:creator>Partner Studio</dc:creator>
      <category>Sponsored</category>
      <category>Energy</category>
    </item>
    <item>
      <title>North Sea wind farms get a shared cable</title>
      <link>https://gazette.example.org/wind-link</link>
      <guid>https://gazette.example.org/wind-link</guid>
      <pubDate>Sat, 28 Nov 2026 10:45:00 GMT</pubDate>
      <description>The link will carry power to whichever coast needs it most.</description>
      <dc:creator>Science Desk</dc:creator>
      <category>Energy</category>
    </item>
  </channel>
</rss>
