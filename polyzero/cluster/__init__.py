"""All that polyzero knows of Ray: starting or joining it, a pool of workers that heals itself, and services."""

from polyzero.cluster.connection import connect
from polyzero.cluster.machine import cores
from polyzero.cluster.pool import Pool, WorkersFailed
from polyzero.cluster.service import Service, gpus
from polyzero.cluster.staffing import game_pool

__all__ = ["Pool", "Service", "WorkersFailed", "connect", "cores", "game_pool", "gpus"]
