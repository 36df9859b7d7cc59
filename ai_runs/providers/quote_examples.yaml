# Model-written questions that stand for each label. The classifier is fitted to them when first used.
faq:
  - How long is the warranty, and what does it cover?
  - What are your support hours?
  - How do I pair, set up or reset the device?
  - Is this product compatible with my phone? Is it waterproof?
  - Do you offer a student discount, gift wrapping or a loyalty programme?
  - How do I recycle or trade in my old device?
  - 保修期是多久？保修范围有哪些？
  - 客服几点上班？
  - 这个产品怎么配对、设置或者恢复出厂？
  - 会员积分怎么用？有以旧换新吗？
billing:
  - I was charged twice on my card.
  - Please send me an invoice with our company name and tax number.
  - My payment failed. Which payment methods do you accept?
  - The coupon code was not applied at checkout.
  - The price dropped after I paid. Can you match it?
  - 我被重复扣款了。
  - 请给我开发票，抬头要改成公司。
  - 付款失败，优惠券也用不了。
  - 刚买就降价了，可以补差价吗？
refund:
  - I want to return this and get my money back.
  - How many days do I have to return an item?
  - When will my refund arrive?
  - Please cancel my order.
  - Can I exchange it for another colour? Who pays for the return?
  - 我要退货退款。
  - 多少天内可以无理由退货？
  - 退款什么时候到账？
  - 我想取消订单。
logistics:
  - Where is my parcel? The tracking has not moved.
  - How long does delivery take and how much is shipping?
  - It says delivered but I never received the package.
  - Please change the delivery address on my order.
  - An item is missing from the box, or you sent the wrong one.
  - Do you ship abroad? Who pays customs?
  - 我的快递到哪了？物流一直没更新。
  - 什么时候发货？运费多少，几天能到？
  - 我想修改收货地址。
  - 包裹丢了，少发了一件，发错货了。
product_quality:
  - It stopped working and will not turn on or charge.
  - The item arrived broken and the screen is cracked.
  - The charger got hot and started smoking.
  - The battery is swollen.
  - One side has no sound. It is defective.
  - 刚买不久就坏了，开不了机，充不进电。
  - 收到的商品破损了，屏幕有裂痕。
  - 充电器发烫冒烟，电池鼓包。
  - 一边没有声音，质量有问题。
bug:
  - The app crashes when I open it.
  - The firmware update fails with an error code.
  - Your website shows an error and the page will not load.
  - The app will not sync since the last update.
  - 应用一打开就闪退。
  - 固件升级失败，显示错误代码。
  - 网页报错打不开，数据不同步。
account_change:
  - I forgot my password and cannot sign in.
  - Please change the email address or phone number on my account.
  - Delete my account and my personal data.
  - Someone else has logged in to my account.
  - 我忘记密码了，登录不上。
  - 我想更换账号绑定的手机号和邮箱。
  - 请注销我的账号。我的账号被盗了。
legal:
  - I will take you to court. My lawyer will be in touch.
  - I am filing a complaint with the consumer protection regulator.
  - 我要起诉你们，律师会联系你们。
  - 我要向消协和市场监管局投诉。
other:
  - I would like to apply for a job, or discuss a business partnership.
  - Thank you, that is all. Just some feedback.
  - 我想咨询商务合作或者招聘。
  - 谢谢，没有别的问题了。
