# Usage: python3 scrapy_spider.py OUT_FILE all|news START_URL...
import sys
from urllib.parse import urldefrag, urljoin

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess

out_file, task, *start_urls = sys.argv[1:]


class Bench(Spider):
    name = "bench"

    def start_requests(self):
        # With `start_urls`, Scrapy would fetch these again when a page links to them.
        return map(Request, start_urls)

    def parse(self, response):
        sections = [h2.xpath("string()").get() for h2 in response.css("h2")]
        data = {"url": response.url, "title": response.xpath("string(//title)").get(), "sections": sections}
        if task == "news":
            data["links"] = len(response.css("a[href]"))
        yield {"data": data}
        if task == "news" and not response.url.endswith("/index.html"):
            return
        origin = urljoin(response.url, "/")
        for href in {urldefrag(href).url for href in response.css("a::attr(href)").getall()}:
            url = response.urljoin(href)
            if url.startswith(origin):
                yield Request(url)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "COOKIES_ENABLED": False,
        "FEEDS": {out_file: {"format": "jsonlines"}},
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Bench)
process.start()
