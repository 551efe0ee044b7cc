<rss version='2.0'><channel><title>Site</title><item><guid>urn:story:lava</guid><title>lava</title></item></channel></rss>
