"""Tag on graphs (Hoyt & Humble): a runner keeps away from adversaries that it sees only now and then."""
