"""What every algorithm is built on: its base, its parameters, the request and the job."""
