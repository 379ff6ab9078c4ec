"""Reads and references by address, from servers on this machine."""

import shutil
import ssl

import pytest
from local_server import serving
from workflow_runs import read_tsv, require, run, write_study

pytestmark = pytest.mark.slow

FILES = ["transcripts.fa", "genes.gtf", "sample1_1.fq.gz", "sample1_2.fq.gz"]


@pytest.fixture(scope="module")
def direct(tmp_path_factory, small_data):
    """A folder with the files to serve, their index, and the counts that they give."""
    folder = tmp_path_factory.mktemp("served")
    for name in FILES:
        shutil.copy(small_data / name, folder)
    run("grayling", "index", FILES[0], "--gtf", FILES[1], "-o", "index", cwd=folder)
    run("grayling", "quant", "-i", "index", "-1", FILES[2], "-2", FILES[3], "-o", "counts", cwd=folder)
    return folder


@pytest.fixture
def https(direct, tmp_path):
    """The address, and the environment that trusts it."""
    pytest.importorskip("snakemake_storage_plugin_http")
    require("openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        key,
        "-out",
        certificate,
        *subject,
        cwd=tmp_path,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(direct, context) as host:
        yield f"https://{host}", {"REQUESTS_CA_BUNDLE": str(certificate), "no_proxy": "*"}


@pytest.fixture
def s3(direct, monkeypatch):
    """A client of a stand-in for S3, whose bucket `data` has the files."""
    pytest.importorskip("snakemake_storage_plugin_s3")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    settings = {
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": address,
        "no_proxy": "*",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    client = pytest.importorskip("boto3").session.Session().client("s3")
    client.create_bucket(Bucket="data")
    for name in [*FILES, "index/index.bin"]:
        client.upload_file(str(direct / name), "data", name)
    yield client
    server.stop()


def write_remote_study(folder, base, **reference):
    rows = [["a", f"{base}/{FILES[2]}", f"{base}/{FILES[3]}", "auto", ""]]
    write_study(folder, rows, reference={key: f"{base}/{name}" for key, name in reference.items()})


def test_reads_and_references_by_https(https, direct, tmp_path):
    base, env = https
    write_remote_study(tmp_path, base, transcripts=FILES[0], gtf=FILES[1])
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path, env=env)
    assert read_tsv(tmp_path / "results/quant/a/quant.sf") == read_tsv(direct / "counts/quant.sf")
    assert "Nothing to be done" in run("grayling", "run", "config.yaml", cwd=tmp_path, env=env).stdout

    write_remote_study(tmp_path / "typo", base, transcripts="transcript.fa")
    result = run("grayling", "run", "config.yaml", cwd=tmp_path / "typo", env=env, check=False)
    assert (result.returncode, f"{base}/transcript.fa" in result.stdout) == (1, True)


def test_reads_and_an_index_by_s3(s3, direct, tmp_path):
    write_remote_study(tmp_path, "s3://data", index="index")
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    assert read_tsv(tmp_path / "results/quant/a/quant.sf") == read_tsv(direct / "counts/quant.sf")


def test_results_in_a_bucket_as_a_cloud_executor_needs_them(s3, direct, tmp_path):
    write_remote_study(tmp_path, "s3://data", transcripts=FILES[0], gtf=FILES[1])
    storage = ["--default-storage-provider", "s3", "--default-storage-prefix", "s3://data/study"]
    run("grayling", "run", "config.yaml", "--cores", 2, *storage, cwd=tmp_path)
    stored = s3.get_object(Bucket="data", Key="study/results/quant/a/quant.sf")["Body"].read()
    assert stored == (direct / "counts/quant.sf").read_bytes()
    assert s3.head_object(Bucket="data", Key="study/results/report.html")["ContentLength"] > 100_000
