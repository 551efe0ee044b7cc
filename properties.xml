<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">
<properties>
  <comment>
    Every setting of ROSES, with its default value. This file is optional.
    An environment variable overrides an entry (ROSES_SERVER_PORT for server.port), and a flag overrides both.
  </comment>

  <!-- The address to listen on. 0.0.0.0 accepts connections from other machines; put a TLS proxy in front of the
       server. -->
  <entry key="server.host">127.0.0.1</entry>

  <!-- The port to listen on. 0 selects any free port. -->
  <entry key="server.port">8080</entry>

  <!-- The public URL prefix of links to feeds, such as https://feeds.example.org. If it is empty, links use the
       listening address. Setting it also enables WebSub subscriptions to sources. -->
  <entry key="server.base-url"></entry>

  <!-- The ids in the paths of source URLs that look like tokens but are public, separated by commas. Public feeds keep
       them in links and enclosures. -->
  <entry key="server.public-ids"></entry>

  <!-- The maximum size of a request body that the API accepts. -->
  <entry key="server.max-request-size">32 MB</entry>

  <!-- The maximum memory for the cache of rendered feeds. -->
  <entry key="server.cache-size">64 MB</entry>

  <!-- The number of HTTP server threads. 0 means one for each core. -->
  <entry key="server.threads">0</entry>

  <!-- The maximum number of open connections, including event streams. Further connections are closed immediately. -->
  <entry key="server.max-connections">20000</entry>

  <!-- The directory that stores items, results, feed keys and the API token. A relative path is resolved against the
       working directory. -->
  <entry key="data.directory">roses-data</entry>

  <!-- How long an item is retained after it last appeared in its source, if no feed or window references it. New feeds
       are backfilled from the retained items. -->
  <entry key="data.keep-items">30 days</entry>

  <!-- The maximum age of an item in a feed, such as 2 years. Empty means no limit. -->
  <entry key="data.keep-results"></entry>

  <!-- The maximum size of a script file. A million feeds need about 100 MB. -->
  <entry key="script.max-size">256 MB</entry>

  <!-- Sets the request budget of the web sources that have no "every" clause: together they get as many requests as if
       each were polled at this interval. Sources that publish often get a larger share. -->
  <entry key="poll.interval">15 minutes</entry>

  <!-- The minimum polling interval of a web source that has no "every" clause. -->
  <entry key="poll.min-interval">5 minutes</entry>

  <!-- The maximum polling interval of such a source. It also caps the interval that a publisher's hint requests. -->
  <entry key="poll.max-interval">6 hours</entry>

  <!-- A fixed request budget that replaces the one derived from poll.interval. It is enforced even if items are missed
       as a result. 0 disables it. -->
  <entry key="poll.requests-per-hour">0</entry>

  <!-- The polling interval of a local file that has no "every" clause. -->
  <entry key="poll.file-interval">30 seconds</entry>

  <!-- The maximum number of concurrent polls. -->
  <entry key="poll.concurrency">1000</entry>

  <!-- The maximum number of concurrent polls to one host. -->
  <entry key="poll.host-concurrency">4</entry>

  <!-- The timeout of one fetch, from the DNS lookup to the last byte, including redirects. -->
  <entry key="fetch.timeout">30 seconds</entry>

  <!-- The maximum size of a document after decompression. Long podcast feeds need a high limit. -->
  <entry key="fetch.max-size">32 MB</entry>

  <!-- The maximum number of redirects that one fetch follows. -->
  <entry key="fetch.max-redirects">10</entry>

  <!-- The private hosts that a redirect, an OPML list, a page link or a hub may point to, each with an optional port:
       "bridge.lan, 10.0.0.5:3000". -->
  <entry key="fetch.allow-private"></entry>

  <!-- The path of a PEM file with the certificates of private CAs. Sources, webhooks and hubs are verified against them
       in addition to the JDK's root certificates. -->
  <entry key="fetch.certificate"></entry>

  <!-- The proxy, as http://host:3128 or socks5://host:1080, with an optional user:password@. If it is empty, the
       variables http_proxy, https_proxy and all_proxy apply. "none" ignores them. -->
  <entry key="fetch.proxy"></entry>

  <!-- The hosts that bypass the proxy, in addition to those in no_proxy: "bridge.lan, .example.org, 10.0.0.0/8". -->
  <entry key="fetch.no-proxy"></entry>

  <!-- The lowest level that is logged: error, warn, info, debug or trace. debug and trace also enable the events of
       libraries. -->
  <entry key="log.level">info</entry>

  <!-- The format of the log on standard error: text, or json for one object on each line. -->
  <entry key="log.format">text</entry>

  <!-- The maximum number of sources that have their own series in /metrics. Failing sources have priority. -->
  <entry key="metrics.max-sources">1000</entry>

  <!-- The algorithm that builds the shared filter trees: vcb, vca (the same trees, built more slowly), sta (small
       plans only) or none. -->
  <entry key="plan.algorithm">vcb</entry>

  <!-- indexed looks up filters by the words of an item. scan tests every child of a tree node, and is intended for
       experiments. -->
  <entry key="plan.cost-model">indexed</entry>

  <!-- The maximum number of filters between a source and a feed in a tree that sta builds. -->
  <entry key="plan.sta-depth">3</entry>

  <!-- The change in the measured cost of the plan, in percent, that triggers a rebuild in the background. -->
  <entry key="plan.drift-percent">30</entry>

  <!-- Scales the work that feeds may do on one batch of items before they lag (docs/operations.md#costly-feeds). -->
  <entry key="plan.budget-percent">100</entry>

  <!-- The algorithm that plans the requests which feeds share on a search source: exhaustive, dynamic, incremental,
       random, annealing, genetic or ants. -->
  <entry key="pull.strategy">random</entry>

  <!-- The maximum number of plans that pull.strategy evaluates for one source. -->
  <entry key="pull.steps">30000</entry>

  <!-- The random seed of pull.strategy. The same seed produces the same plan. -->
  <entry key="pull.seed">1</entry>

  <!-- The time limit of a preview, in milliseconds. When it expires, the preview returns its results so far and marks
       them as incomplete. -->
  <entry key="preview.time-limit-ms">1000</entry>

  <!-- The SMTP server for mail subscriptions. -->
  <entry key="mail.host"></entry>

  <!-- The port of the SMTP server. 0 selects the standard port: 587 for starttls, 465 for tls, 25 for none. -->
  <entry key="mail.port">0</entry>

  <!-- starttls, tls or none. With starttls and tls, mail is sent only if the server's certificate is valid for
       mail.host. -->
  <entry key="mail.security">starttls</entry>

  <!-- A PEM file of trusted certificates, for an SMTP server whose certificate is not from a public authority. -->
  <entry key="mail.certificate"></entry>

  <!-- The SMTP user name. If it is empty, ROSES does not authenticate. -->
  <entry key="mail.user"></entry>

  <!-- The SMTP password. Set ROSES_MAIL_PASSWORD instead to keep it out of this file. -->
  <entry key="mail.password"></entry>

  <!-- The sender address. -->
  <entry key="mail.from"></entry>

  <!-- The time limit of one run of a subscription's stylesheet. -->
  <entry key="stylesheet.timeout">10 seconds</entry>

  <!-- The heap size of each process that runs stylesheets. -->
  <entry key="stylesheet.max-memory">256 MB</entry>

  <!-- The maximum number of subscriptions to the WebSub hub. One feed may use a tenth of them. 0 disables the hub. -->
  <entry key="hub.max-subscribers">10000</entry>

  <!-- The prefix of the cluster's topics and consumer groups. Clusters that share Kafka brokers need different
       names. -->
  <entry key="cluster.name">roses</entry>

  <!-- The number of partitions of a new cluster, which is also the maximum number of nodes that share its work. -->
  <entry key="cluster.partitions">12</entry>

  <!-- How long joins and distinct wait for items that other nodes acquired earlier, in milliseconds. -->
  <entry key="cluster.grace-ms">1000</entry>

  <!-- How long Kafka retains the results of a new cluster. A node that is further behind must start from a backup of
       another node. -->
  <entry key="cluster.keep-log">30 days</entry>
</properties>
