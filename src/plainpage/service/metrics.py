"""Prometheus metrics. No label holds anything that a caller wrote."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from plainpage.service.state import Service


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._registry = registry = CollectorRegistry()
        labels = ("route", "status", "error")
        self._requests = Counter(
            "plainpage_requests", "Requests answered.", labels, registry=registry
        )
        self._seconds = Histogram(
            "plainpage_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        self._count, self._timer = cache(self._requests.labels), cache(self._seconds.labels)
        registry.register(self)

    def observe(self, route: str, status: int, error: str, seconds: float) -> None:
        self._count(route, status, error).inc()
        self._timer(route).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        reader, capacity = self._service.reader, self._service.capacity
        reads = CounterMetricFamily("plainpage_reads", "Pages read, by source.", labels=["cache"])
        for outcome, count in reader.counts.items():
            reads.add_metric([outcome], count)
        yield reads
        replaced = reader.workers.replaced if reader.workers else 0
        yield CounterMetricFamily("plainpage_workers_replaced", "Workers replaced.", replaced)
        yield GaugeMetricFamily("plainpage_in_progress", "Pages being read.", capacity.slots.used)
        yield GaugeMetricFamily(
            "plainpage_held_bytes", "Bytes that they hold.", capacity.bytes.used
        )
