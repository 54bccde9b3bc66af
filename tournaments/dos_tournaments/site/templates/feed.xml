<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ id }}</id>
<title type="text">{{ title }}</title>
<updated>{{ updated | machine_time }}</updated>
<author><name>The host</name></author>
<link rel="self" href="feed.xml"/>
<link rel="alternate" type="text/html" href="index.html"/>
{% for entry in entries %}
<entry>
<id>{{ entry.id }}</id>
<title type="text">{{ entry.competition }}: {{ entry.item.title }}</title>
<updated>{{ entry.item.at | machine_time }}</updated>
<link rel="alternate" type="text/html" href="{{ entry.link }}"/>
<content type="text">{{ [entry.item.text, entry.item.spoiler] | select | join(" ") }}</content>
</entry>
{% endfor %}
</feed>
