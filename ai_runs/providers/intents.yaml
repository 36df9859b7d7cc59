# Model-written messages that stand for each intent. The classifier is fitted to them when first used.
# `topic` is the intent as a policy would head it, which helps to choose among the passages found.
where:
  category: order_status
  examples:
    - Where is my order?
    - Has my order been dispatched yet?
    - When will my package arrive?
    - Can you give me the tracking details?
    - Could I have an update on the status of my purchase?
    - I ordered a lamp ten days ago and it still hasn't come.
    - I am still waiting for the shoes I bought.
    - I need it by the weekend. Will it get here in time?
    - When are you going to send it? I paid days ago.
    - Nothing has arrived and nobody replies. I will complain if it isn't here soon.
    - Only part of my order came. Is the rest on its way?
    - Any news on this order?
    - Is my parcel on the way? What is the expected delivery date?
    - Did it go out yet?
    - Tracking number?
    - I haven't received a shipping confirmation or a tracking link.
    - What's the status of order 48213?
    - How much longer until I get the sofa?
    - Still no sign of my headphones. It's a birthday present.
    - Hello? I've written twice and still have no order.
    - If it is not here by Tuesday I will ask my bank for a chargeback.
    - Could you confirm that the desk will be delivered before the 14th?
    - I bought a kettle last Monday and have not heard anything from you.
    - Two items came but the third was not in the parcel. Is it being sent separately?
    - Roughly when should I expect the delivery?
    - Just checking in on my order.
    - Why has my order not been shipped?
    - When do I get it?
    - 我的订单到哪里了？
    - 发货了吗？什么时候发货？
    - 怎么还没发货，帮我催一下。
    - 快递单号发我一下。
    - 我买的东西什么时候能到？急用。
    - 等了好多天还没收到货。
    - 帮我查一下订单进度。
    - 只收到一部分，剩下的发了吗？
    - 我买的台灯到哪了？订单号20240512
    - 付款三天了还没有任何消息。
    - 今天能发出吗？
    - 还要几天才能收到？
    - 麻烦看下我的包裹现在什么情况。
    - 周五之前能到吗？等着送人。
    - 东西怎么还没到？
stalled:
  category: order_status
  topic: [Tracking has not moved for days. Late or lost parcel., 物流多天未更新，快递延误或丢件的处理]
  examples:
    - The tracking has not changed in over a week.
    - My parcel seems stuck at the depot with no new scans.
    - The carrier's page has said in transit for ages. Is it lost?
    - No movement on the shipment since last month.
    - DHL has shown the same status for ten days.
    - The tracking for my boots stopped updating on the 3rd.
    - It has been held at the sorting centre for two weeks. What is going on?
    - Tracking only says label created and never moves.
    - 物流信息好几天没有更新了。
    - 快递停在中转站一直不动，是不是丢了？
    - 我的台灯物流五天没动了，帮忙查查。
    - 包裹卡在半路很久了。
not_received:
  category: logistics
  topic: [Parcel marked as delivered but not received., 显示已签收但未收到包裹的处理]
  examples:
    - It says delivered but I never received the package.
    - The courier marked it as left at my door, and there is nothing there.
    - Tracking shows that someone signed for it, but it wasn't me.
    - I got a delivery notice yesterday but can't find the box.
    - USPS claims that the watch was delivered on Monday, but my mailbox is empty.
    - According to the tracking it was handed to a resident. I have not got it.
    - I checked with the neighbours and the front desk. Nobody has it.
    - The delivery photo is not my house. I think it was stolen.
    - 显示已签收，可是我没有收到。
    - 快递说放驿站了，但是找不到。
    - 物流显示本人签收，但我根本没拿到。
refund_status:
  category: refund
  topic: [How long a refund takes to reach your card., 退款多久到账]
  examples:
    - When will my refund arrive?
    - I returned the item weeks ago and haven't had my money back.
    - Did you get my return, and has the refund been processed?
    - The refund is not showing in my bank account.
    - How long do refunds take?
    - I sent the coat back on the 5th. Have you refunded it yet?
    - Where is my refund?
    - You promised to pay me back and I still see nothing on my statement.
    - 退款什么时候到账？
    - 货已经寄回去了，怎么还没退钱？
    - 我的退款处理了吗？钱还没收到。
    - 退款要几个工作日？会退回支付宝吗？
return:
  category: return
  topic: [How to return an unwanted item and within how many days., 无理由退货的期限和方法]
  examples:
    - I want to return this and get my money back.
    - How many days do I have to return an item?
    - I changed my mind. How do I send it back, and who pays the postage?
    - It isn't what I hoped for and I don't want to keep it. It is unused.
    - I bought the wrong model myself. Can I have a return label?
    - Can I return something that I have opened?
    - The curtains are nice but don't go with my room. How can I return them, and what will I get back?
    - What is your return policy?
    - I don't need the blender after all. It's still sealed.
    - The gift was not wanted. Can it be sent back?
    - 我要退货退款。
    - 多少天内可以无理由退货？
    - 不喜欢，想退掉，运费谁承担？
    - 台灯没用过，不想要了，可以退吗？
    - 怎么申请退货？寄到哪里？
    - 已经拆封试用过了，还可以退货吗？
exchange:
  category: return
  topic: [Exchanges after delivery for another size or colour., 换货，更换尺码或颜色]
  examples:
    - Can I exchange it for another colour?
    - It is too big for me. Could I get the next size down?
    - The trousers are too small, I would like a larger pair instead.
    - The shoes don't fit. Can I swap them for a 42?
    - The shirt is a little tight across the chest. Do you do exchanges?
    - I'd rather have the blue one. Can we swap?
    - 尺码不合适，可以换一件吗？
    - 想换个颜色。
    - 鞋子大了一码，能换小一号吗？
cancel:
  category: cancellation
  topic: [Cancelling an order before it ships., 发货前取消订单]
  examples:
    - Please cancel my order.
    - I ordered twice by accident. Please don't send the second one.
    - I no longer need it. Can you stop the order before it goes out?
    - Cancel order 48213 and refund me, please.
    - I changed my mind before it shipped. Please call it off.
    - 我想取消订单。
    - 拍错了，不要发货了。
    - 还没发货的话就不要了，帮我退单。
address:
  category: logistics
  topic: [Changing the delivery address of an order., 修改收货地址]
  examples:
    - Please change the delivery address on my order.
    - I typed the wrong street. Please deliver to 12 High Road, Leeds instead.
    - I have moved house. Can you redirect the parcel?
    - It's going to my old address! Please send it to 5 Park Ave, Apt 2, Boston, MA 02115.
    - I forgot the flat number in my address.
    - 我想修改收货地址。
    - 地址填错了，请寄到北京市朝阳区建国路8号。
    - 帮我改到公司地址，收件人和电话也换一下。
shipping:
  category: logistics
  examples:
    - How long does delivery usually take and how much is shipping?
    - Do you ship abroad? Who pays customs?
    - Can you deliver to Norway, and what does it cost?
    - Is there an express option, or free shipping over some amount?
    - Which courier do you use?
    - If I order today, how many days does delivery to Australia take?
    - Can I collect it myself, or have it sent to a locker?
    - 运费多少？满多少包邮？
    - 可以寄到新疆或者海外吗？一般几天能到？
    - 你们发什么快递？
wrong_item:
  category: logistics
  topic: [Wrong or missing item in the parcel., 错发或漏发商品的处理]
  examples:
    - You sent the wrong item.
    - I ordered black and received white.
    - An accessory is missing from the box.
    - I ordered the green cushion but a red one came. Photo attached.
    - This is not what I ordered. The box had somebody else's things.
    - I paid for three and there were only two in the box.
    - 发错货了，不是我买的那款。
    - 包裹里少发了一件。
    - 买的是黑色，收到的是白色。
damaged:
  category: product_quality
  topic: [Item arrived damaged or broken., 商品到货破损的处理]
  examples:
    - The item arrived broken and the screen is cracked.
    - The box was crushed and the glass inside is shattered. Photos attached.
    - It came dented and scratched. Please replace or refund it.
    - Two of the plates were in pieces when I opened the parcel. Please refund those.
    - The bottle leaked all over the packaging on the way.
    - The mirror was smashed on arrival.
    - 收到的商品破损了，屏幕有裂痕。
    - 打开包装就是坏的，请补发。
    - 杯子收到就碎了，有照片。
fault:
  category: product_quality
  topic: [Warranty and repair of a faulty product., 产品故障的保修和维修]
  examples:
    - It stopped working and will not turn on or charge.
    - The handle broke off after three months of normal use.
    - The zip failed and the seam is coming apart. Is it under warranty?
    - One side has no sound. It is defective.
    - A leg on the chair snapped the second time we used it. Can you help?
    - I bought the kettle last year and now it leaks. Is that covered?
    - The strap tore after a few weeks.
    - The motor has died. Can it be repaired?
    - 刚买不久就坏了，开不了机，充不进电。
    - 一边没有声音，质量有问题。
    - 用了两个月就断了，能修吗？
    - 台灯用了一个月就不亮了。
    - 自己不小心弄坏的，维修要多少费用？
hazard:
  category: product_quality
  examples:
    - The charger got hot and started smoking.
    - The battery is swollen.
    - 充电器发烫冒烟，电池鼓包。
faq:
  category: faq
  examples:
    - How long is the warranty, and what does it cover?
    - What are your support hours?
    - How do I pair, set up or reset the device?
    - Is this product compatible with my phone? Is it waterproof?
    - Do you offer a student discount, gift wrapping or a loyalty programme?
    - How do I recycle or trade in my old device?
    - How should I clean and look after it?
    - What is it made of, and what is included in the box?
    - I really like the product. What is the best way to use it?
    - Will this be back in stock? Do you sell spare parts?
    - Can the pan go in the oven or the microwave?
    - Does it come with batteries?
    - What size should I choose? How much does it weigh?
    - How often does it need replacing, and how do I store it?
    - Can I pause or end my subscription?
    - Do you have a shop that I can visit?
    - We would like to buy fifty for our office. Is there a bulk price?
    - Will there be a new version soon?
    - 保修期是多久？保修范围有哪些？
    - 客服几点上班？
    - 这个产品怎么配对、设置或者恢复出厂？
    - 会员积分怎么用？有以旧换新吗？
    - 这个是什么材质的，怎么清洗保养？
    - 这个能用洗衣机洗吗？
    - 我们公司想买一批送员工，有团购价吗？
    - 这款还会补货吗？有别的型号吗？
    - 第一次用要怎么设置？说明书在哪里？
    - 你们有门店吗？可以上门安装吗？
billing:
  category: billing
  examples:
    - I was charged twice on my card.
    - Please send me an invoice with our company name and tax number.
    - Could you correct the details on the invoice?
    - My payment failed. Which payment methods do you accept?
    - The coupon code was not applied at checkout.
    - I forgot to use my voucher when I ordered.
    - The price dropped after I paid. Can you match it?
    - The discount code is rejected as invalid when I try to buy.
    - Can I pay monthly or by bank transfer?
    - Could I have a VAT receipt for my purchase?
    - It went on sale right after I bought it. Will you refund the difference?
    - My voucher has expired. Can I still use it?
    - 我被重复扣款了。
    - 请给我开发票，抬头要改成公司。
    - 付款失败，优惠券也用不了。
    - 刚买就降价了，可以补差价吗？
    - 我需要开一张发票用来报销。
    - 支持哪些付款方式？能用信用卡吗？
    - 优惠券有效期多久？可以叠加使用吗？
bug:
  category: bug
  examples:
    - The app crashes when I open it.
    - The firmware update fails with an error code.
    - Your website shows an error and the page will not load.
    - The app will not sync since the last update.
    - The display shows error 37 and it won't connect.
    - 应用一打开就闪退。
    - 固件升级失败，显示错误代码。
    - 网页报错打不开，数据不同步。
account:
  category: account_change
  examples:
    - I forgot my password and cannot sign in.
    - Please change the email address or phone number on my account.
    - Delete my account and my personal data.
    - Someone else has logged in to my account.
    - 我忘记密码了，登录不上。
    - 我想更换账号绑定的手机号和邮箱。
    - 请注销我的账号。我的账号被盗了。
legal:
  category: legal
  examples:
    - I will take you to court. My lawyer will be in touch.
    - I am filing a complaint with the consumer protection regulator.
    - 我要起诉你们，律师会联系你们。
    - 我要向消协和市场监管局投诉。
other:
  category: other
  examples:
    - I would like to apply for a job with you.
    - Would you sponsor our event?
    - Here is the photo that you asked for.
    - 我想咨询招聘。
    - 照片发给你了。
thanks:
  category: other
  examples:
    - Thank you, that is all.
    - Great, thanks for your help!
    - Got it, that works. Much appreciated.
    - OK, sounds good.
    - It arrived today and I love it. Thanks again!
    - All sorted now, no need to reply.
    - Awesome, you have been wonderful.
    - Perfect, thank you so much.
    - Cheers!
    - Thanks for the quick reply.
    - Never mind, I found it.
    - 谢谢，没有别的问题了。
    - 好的，明白了。
    - 已经收到了，很满意，感谢。
    - 收到，谢谢！
    - 好的好的，麻烦你了。
sales_pitch:
  category: other
  examples:
    - We can get your website to the top of Google and grow your traffic. Reply for a free consultation.
    - Our agency helps online stores increase their revenue. Can we book a quick call?
    - Congratulations, you have been selected for an exclusive offer. Click here to claim it.
    - Buy followers, reviews and backlinks at the best price, satisfaction guaranteed.
    - We are a leading manufacturer and would like to be your supplier. Samples and price list on request.
    - Get a business loan or cheaper card processing today.
    - I am an influencer and would love to collaborate with your brand.
    - Dear store owner, I noticed some problems on your site that cost you sales. Want a free report?
    - We help brands like yours get more customers with social media ads. No results, no fee.
    - Dear Sir or Madam, our factory produces high quality goods with low MOQ and fast delivery. May I send a catalogue?
    - Our fulfilment service cuts your shipping and returns costs by 30%. Can I show you a demo?
    - Our app adds reviews and chat to your shop. Start your free trial. Unsubscribe here.
    - You have won a prize. Invest in crypto and double your money.
    - 我们提供网店推广引流服务，效果有保障，欢迎咨询合作。
    - 厂家直销，价格优惠，诚招代理，长期供货。
    - 低息贷款，代开各类发票，联系王经理。
supplier:
  category: other
  examples:
    - Your purchase order is in production and the goods will leave our factory next month.
    - The vessel has sailed. Attached are the bill of lading and packing list. Please arrange the remaining payment.
    - Reminder from accounts receivable. Our invoice to your company is overdue.
    - Our wholesale prices change next quarter. Please send your forecast.
    - Our truck will deliver your stock to your warehouse on Monday. Please book a slot.
    - Dear partner, the container for your PO is booked and should reach port in five weeks. Kindly confirm the consignee.
    - Please see the proforma invoice and pay the deposit so that we can start production.
    - Here is your monthly statement of account from our freight company.
    - 贵司的采购订单已排产，请安排支付尾款。
    - 附件是本月对账单，请贵司核对。
    - 贵司订的货柜下周装船，请确认收货仓库。
# Goods with no intent at all, from which the classifier learns that the product doesn't matter.
things:
  - sofa, table and chairs
  - shoes, shirt and coat
  - headphones, watch and charger
  - kettle, pan and plates
  - lamp, curtains and cushion
  - toys and baby clothes
  - shampoo, lipstick and face cream
  - coffee beans and chocolate
  - garden tools and plants
  - sports and outdoor gear
  - books and stationery
  - car parts
  - necklace and handbag
  - 沙发、桌子和椅子
  - 鞋子、衬衫和外套
  - 耳机、手表和充电器
  - 锅碗和杯子
  - 零食和茶叶
  - 面膜和口红
  - 台灯和床上用品
