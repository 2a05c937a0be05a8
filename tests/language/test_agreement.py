"""Which rewordings of a person's statement are believed."""

import pytest

from dsh_memory.language.agreement import disagreement, leaves_out


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("I run the server myself, so stop starting it", "The user runs the server; don't start it."),
        ("Commit messages are lowercase without a prefix", "Commit messages are lowercase with no prefix."),
        ("the legacy folder is frozen, nobody should touch it", "The legacy folder is frozen; do not touch it."),
        ("we retry webhooks three times with a five second backoff", "Webhooks retry 3 times with a 5-second backoff."),
        ("the sandbox keys rotate monthly", "The sandbox keys rotate every month."),
        ("the releases go out on weds or tues", "Releases go out on Tuesdays or Wednesdays."),
        ("if you touch the schema, regenerate the client", "Regenerate the client after any schema change."),
        ("our lambdas time out at 15 min and have 512mb", "Lambdas time out at 15 minutes and have 512 MB."),
        ("超时统一三十秒", "超时时间统一为 30 秒。"),
        ("服务器访问不了 GitHub", "服务器无法访问 GitHub。"),
        ("错误码前端不要自己编", "错误码前端不得自行编造。"),
    ],
)
def test_a_faithful_rewording_is_believed(said, claim):
    assert (disagreement(claim, said, said), leaves_out(claim, said, "")) == ("", False)


@pytest.mark.parametrize(
    ("said", "claim", "reason"),
    [
        ("Staging is on 8443 and prod on 443.", "Staging is on 443 and prod on 8443.", "other places"),
        ("we deploy on tuesdays", "Deploys happen on thursdays.", "thursdays"),
        ("The freeze starts in november.", "From december there is a freeze.", "december"),
        ("Backups are kept for thirty days.", "Backups are kept for sixty days.", "60"),
        ("Backups are kept for 30 days.", "Keep backups for 30 hours.", "hours"),
        ("Uploads are limited to 10 MB.", "Limit uploads to 10 GB.", "gb"),
        ("备份保留三十天", "备份保留六十天", "60"),
        ("备份保留30天", "备份要留30小时", "小时"),
        ("Sessions are stored in redis.", "Sessions are stored in memcached.", "memcached"),
        ("会话存在数据库里", "会话存在缓存里", "缓存"),
        ("Invoices are numbered per year.", "Invoices are numbered per year because auditors insist.", "part of it"),
        ("Our tests rarely need the network.", "Tests need the network.", "negates"),
        ("测试环境没装 docker", "测试环境装了 docker", "negates"),
    ],
)
def test_a_changed_value_or_a_made_up_reason_is_not(said, claim, reason):
    assert reason in disagreement(claim, said, said)
